- alert: AirvaneBridgeDown
  severity: critical
  each: []
  held: false
  # For a single bridge this needs no job name, and notices a target that was removed.
  # The age matters after a restart of Prometheus, which then shows its last samples for five minutes.
  when: |
    (
      group by (bridge) ($bridges) unless on (bridge) time() - timestamp(airvane_threshold) < 30
      or absent(time() - timestamp(airvane_threshold) < 30) unless on () $bridges
    ) unless on () $prometheus_stores_nothing
  lasting: 1m
  summary: Airvane's bridge is down
  description: >-
    Prometheus has not reached the bridge{{ with $labels.bridge }} {{ . }}{{ end }} for a minute or more.
    Until it does, no new Airflow incident is noticed{{ if $labels.bridge }} in its deployments{{ end }},
    and those that are firing stay as they are.
  dashboard: airvane
  means: Prometheus cannot reach the bridge for a minute
  ends: at the next scrape that works
  ended: Prometheus reaches the bridge again.
  needs: [stack]
  tests:
    - name: fires after a minute of failed scrapes
      bridge: 1x3 stale
      quiet_at: [75]
      firing_at: [80]
      labels: {severity: critical}
      says: >-
        Prometheus has not reached the bridge for a minute or more. Until it does, no new Airflow incident is noticed,
        and those that are firing stay as they are.
    - name: fires when the bridge died while Prometheus was restarting
      bridge: 1x3
      firing_at: [105]
    - name: stays quiet for a restart
      bridge: 1x3 stale _x10 1x20
      quiet_at: [170]
    - name: stays quiet for a new stack with no Airflow
      bridge: _x3 1x20
      quiet_at: [100]
    - name: fires while Prometheus stores the scrapes that fail
      bridge: 1x3 stale
      series:
        up{job="airvane"}: 1x3 0+0x20
      firing_at: [80]
    - name: stays quiet when it is Prometheus that stores nothing
      bridge: 1x3
      series:
        up{job="airvane"}: 1x3
      quiet_at: [600]
    - name: resolves at the next scrape that works
      bridge: 1x3 stale _x20 1
      firing_at: [120]
      quiet_at: [125]
    - name: resolves only after `flapping_window` if the bridge goes down again
      thresholds: {flapping_window: 120}
      bridge: 1 stale _x14 1 stale _x14 1x30
      firing_at: [75, 145, 160, 275]
      quiet_at: [80, 140, 280]

# The viewer sends this alert when Prometheus cannot, so its texts hold no template.
- alert: AirvanePrometheusFailing
  severity: critical
  each: []
  held: false
  may_flap: false
  when: $prometheus_stores_nothing
  lasting: 30s
  summary: Airvane cannot page
  description: &stores_nothing >-
    Airvane's Prometheus is down or stores no samples, most often because its disk is full.
    No new Airflow incident is noticed until that is put right.
  dashboard: airvane
  means: Prometheus stores no sample for a minute, as on a full disk, or is down for two
  ends: when Prometheus stores samples again
  ended: Prometheus stores samples again.
  needs: [stack]
  note: With a Prometheus of your own, only the dead man's switch notices that it is down
  tests:
    - name: fires a minute after the last sample, and goes on after Prometheus has lost sight of that sample
      series:
        up{job="airvane"}: 1x3
      quiet_at: [70]
      firing_at: [75, 900]
      labels: {severity: critical}
      says: *stores_nothing
    - name: stays quiet when only the bridge is down
      series:
        up{job="airvane"}: 1 0+0x30
      quiet_at: [150]
    - name: stays quiet when the bridge's job is removed
      series:
        up{job="airvane"}: 1 stale
        up{job="prometheus"}: 1x30
      quiet_at: [150]
    - name: resolves at the next sample
      series:
        up{job="airvane"}: 1 _x19 1
      firing_at: [95]
      quiet_at: [100]

- alert: AirvaneStateLost
  severity: warning
  each: []
  # The second part notices what the bridge cannot: a state folder that was emptied, or put back from a backup.
  when: |
    airvane_state_lost_seconds < 3600
    or resets(airvane_listened_seconds_total[1h]) > 0
  summary: Airvane lost some of its state
  description: &lost >-
    The bridge started without some of what it had stored. Counts may be too low, and a failure from before may be
    forgotten: check in Airflow what was failing.
  dashboard: airvane
  means: The bridge starts on a state that is damaged, older than its last, or gone
  ends: after an hour
  ended: An hour has passed. What was lost stays lost.
  recovers: false
  needs: [stack]
  tests:
    - name: fires when the bridge reports a loss
      series:
        airvane_state_lost_seconds{part="values"}: _ 5
      quiet_at: [0]
      firing_at: [5]
      labels: {severity: warning}
      says: *lost
    - name: fires when the bridge comes back on an older state, or on none
      series:
        airvane_listened_seconds_total: 900 905 stale 2
      quiet_at: [10]
      firing_at: [15]
    - name: stays quiet for a restart
      series:
        airvane_listened_seconds_total: 900 905 stale 906
      quiet_at: [15]

- alert: AirvaneApiRefused
  severity: warning
  each: [deployment]
  details: [reason, detail, resource]
  # An address that has never answered, with no metrics either, is a stack that is waiting for its Airflow.
  when: |
    airvane_api_refused_seconds{reason!="unreachable"} >= $api_down_for
    or (airvane_api_refused_seconds >= $api_down_for and on (deployment) airflow_component_silence_seconds)
    or airvane_api_failing_seconds{resource!="audit_log"} >= $api_down_for
  caused_by: [AirflowDatabaseDown]
  summary: Airvane cannot read Airflow's API
  description: >-
    Airvane has not been able to read {{ if $labels.resource }}part of {{ end }}the API for $age.
    {{ or $labels.detail $labels.reason }}{{ if not $labels.resource }} Missing, stale and hung runs go unnoticed
    meanwhile.{{ end }}
  dashboard: airvane
  means: The API refuses Airvane's login, or its address or certificate is wrong
  ends: at the next request that works
  ended: Airvane can read the API again, or no longer asks it.
  needs: [url]
  tests:
    - name: fires for a wrong password
      series:
        airvane_api_refused_seconds{deployment="prod", reason="login", detail="The login was refused."}: 115+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: {deployment: prod, severity: warning}
      says: >-
        Airvane has not been able to read the API for 2m 0s. The login was refused.
        Missing, stale and hung runs go unnoticed meanwhile.
    - name: fires for an address that has never answered, once metrics show that Airflow runs
      series:
        airvane_api_refused_seconds{deployment="prod", reason="unreachable"}: 900x1
        airflow_component_silence_seconds{deployment="prod", component="scheduler"}: _ 1
      quiet_at: [0]
      firing_at: [5]
    - name: fires for one list that keeps failing
      series:
        airvane_api_failing_seconds{deployment="prod", resource="pools", reason="response", detail="No pools."}: 115+5x1
      quiet_at: [0]
      firing_at: [5]
      says: Airvane has not been able to read part of the API for 2m 0s. No pools.
    - name: stays quiet for the audit log, which no alert needs
      series:
        airvane_api_failing_seconds{deployment="prod", resource="audit_log", reason="response"}: 900x1
      quiet_at: [5]
    - name: stays quiet for a new stack with no Airflow yet
      series:
        airvane_api_refused_seconds{deployment="prod", reason="unreachable"}: 900x1
      quiet_at: [5]

- alert: AirvaneDroppingData
  severity: warning
  each: [reason]
  when: |
    airvane_dropped_recent{reason=~"kernel|series_limit|custom_series_limit|connection_limit|sender_overflow"}
    or airvane_dropped_recent >= $dropped_inputs
    or label_replace(airvane_state_durable == 0, "reason", "state_not_saved", "", "")
  summary: Airvane is dropping data
  description: >-
    {{ if eq $labels.reason "state_not_saved" }}The bridge cannot save its state, and a restart would lose what comes now.
    {{- else }}The bridge has dropped input ({{ $labels.reason }}, $count so far). Its log has an example.{{ end }}
  dashboard: airvane
  means: The bridge loses or refuses input, or cannot save its state
  ends: after `quiet_period` with no loss
  ended: Nothing more has been dropped for a while. What was dropped stays lost.
  needs: [stack]
  tests:
    - name: fires at the first loss to a limit
      series:
        airvane_dropped_recent{reason="series_limit"}: _ 1
      quiet_at: [0]
      firing_at: [5]
      labels: {reason: series_limit, severity: warning}
      says: The bridge has dropped input (series_limit, 1 so far). Its log has an example.
    - name: fires when unreadable lines keep coming
      series:
        airvane_dropped_recent{reason="malformed"}: 19 20
      quiet_at: [0]
      firing_at: [5]
      labels: {reason: malformed, severity: warning}
    - name: fires for a full disk
      series:
        airvane_state_durable: 1 0
      quiet_at: [0]
      firing_at: [5]
      labels: {reason: state_not_saved, severity: warning}
      says: The bridge cannot save its state, and a restart would lose what comes now.
    - name: stays quiet for a stray packet
      series:
        airvane_dropped_recent{reason="malformed"}: 1x2
      quiet_at: [10]

- alert: AirvaneSinkFailing
  severity: warning
  each: [sink]
  details: [problem]
  when: |
    airvane_sink_failing_seconds >= $sink_failing_for
    or on (sink, bridge) label_replace(increase(airvane_events_shed_total[15m]) > 0, "problem", "shed", "", "")
    or on (sink, bridge) label_replace(increase(airvane_events_rejected_total[15m]) > 0, "problem", "rejected", "", "")
  summary: Events are not being delivered
  description: >-
    {{ if eq $labels.problem "shed" }}The queue for {{ $labels.sink }} was full, and events were lost
    {{- else if $labels.problem }}{{ $labels.sink }} has rejected some events
    {{- else }}{{ $labels.sink }} has taken no events for $age. They wait on disk, until the queue is full{{ end }}.
  dashboard: airvane
  means: A destination for events takes none, or some were lost or rejected
  ends: when it takes events, and none was lost for 15 minutes
  ended: The destination takes events again.
  needs: [stack]
  tests:
    - name: fires after five minutes of failures
      series:
        airvane_sink_failing_seconds{sink="kafka"}: 295+5x1
      quiet_at: [0]
      firing_at: [5]
      labels: {sink: kafka, severity: warning}
      says: kafka has taken no events for 5m 0s. They wait on disk, until the queue is full.
    - name: fires at the first event that is lost
      series:
        airvane_events_shed_total{sink="kafka"}: 0 0 1
      quiet_at: [5]
      firing_at: [10]
      says: The queue for kafka was full, and events were lost.
    - name: stays quiet for a restart of the destination
      series:
        airvane_sink_failing_seconds{sink="kafka"}: 85 90 stale
        airvane_events_rejected_total{sink="kafka"}: 4x2
      quiet_at: [10]

- alert: AirvaneSettingsRefused
  severity: warning
  each: [refused]
  when: |
    label_replace(airvane_settings_current == 0, "refused", "settings", "", "")
    or on (refused, bridge) label_replace(airvane_events_lookup_current == 0, "refused", "lookup", "", "")
  lasting: 5m
  summary: An edit to Airvane's settings was refused
  description: >-
    The bridge could not use {{ if eq $labels.refused "lookup" }}the lookup file for events{{ else }}airvane.yml{{ end }}
    after it changed, and goes on with the older one. Its log says what is wrong.
  dashboard: airvane
  means: A reload of airvane.yml, or a changed lookup file, was refused five minutes ago
  ends: when the file is read again
  ended: The file has been read again.
  needs: [stack]
  tests:
    - name: fires five minutes after a refused reload
      series:
        airvane_settings_current: 0+0x60
      quiet_at: [295]
      firing_at: [300]
      labels: {refused: settings, severity: warning}
      says: The bridge could not use airvane.yml after it changed, and goes on with the older one. Its log says what is wrong.
    - name: fires for a lookup file that cannot be read
      series:
        airvane_events_lookup_current: 0+0x60
      firing_at: [300]
      labels: {refused: lookup, severity: warning}
    - name: stays quiet for a slip that is put right at once
      series:
        airvane_settings_current: 0+0x11 1x1
      quiet_at: [65]

- alert: AirvaneNotificationsFailing
  severity: warning
  each: [integration]
  held: false
  # Alertmanager tries again for as long as it has something to send, so a failure that outlasts the window is lasting.
  # In an Alertmanager that other teams share, only a receiver's name tells whose failure it is.
  when: |
    sum by (integration) (
      increase(alertmanager_notification_requests_failed_total{run_by="airvane"}[2m])
      or increase(alertmanager_notification_requests_failed_total{receiver_name=~"airvane:.+"}[2m])
    ) > 0
  lasting: 3m
  summary: Pages are not being delivered
  description: Alertmanager's attempts to send through {{ $labels.integration }} keep failing. Somebody is not getting their pages.
  dashboard: airvane
  means: Alertmanager keeps failing to reach a receiver
  ends: two minutes after the last failed attempt
  ended: No attempt has failed for two minutes.
  needs: [stack]
  note: An Alertmanager of your own must be scraped, and run with `--enable-feature=receiver-name-in-metrics`
  tests:
    - name: fires when attempts keep failing
      series:
        alertmanager_notification_requests_failed_total{integration="slack", run_by="airvane"}: 0+1x38
      quiet_at: [180]
      firing_at: [185]
      labels: {integration: slack, severity: warning}
      says: Alertmanager's attempts to send through slack keep failing. Somebody is not getting their pages.
    - name: stays quiet for a failure that the next attempt makes good
      series:
        alertmanager_notification_requests_failed_total{integration="slack", run_by="airvane"}: 0 1x40
      quiet_at: [200]
    - name: fires for one of Airvane's receivers in a shared Alertmanager
      series:
        alertmanager_notification_requests_failed_total{integration="slack", receiver_name="airvane:slack"}: 0+1x38
      firing_at: [185]
    - name: stays quiet for the receivers of other teams, and for those that may be theirs
      series:
        alertmanager_notification_requests_failed_total{integration="slack", receiver_name="payments"}: 0+1x40
        alertmanager_notification_requests_failed_total{integration="slack"}: 0+1x40
      quiet_at: [200]
    - name: resolves when they stop failing
      series:
        alertmanager_notification_requests_failed_total{integration="slack", run_by="airvane"}: 0+1x20 20x30
      firing_at: [200]
      quiet_at: [230]

- alert: AirvaneWatchdog
  severity: none
  each: []
  held: false
  may_flap: false
  when: vector(1) unless on () $prometheus_stores_nothing
  # Prometheus takes 5 s to find Alertmanager. What fires before that is sent again only a minute later.
  lasting: 10s
  summary: Airvane is alive
  description: This always fires. If it stops arriving, Prometheus or Alertmanager is down, and nothing can page.
  dashboard: airvane
  means: Always. It goes only to a [dead man's switch](paging.md#a-dead-mans-switch)
  ends: only while Prometheus stores nothing
  needs: [stack]
  tests:
    - name: fires with or without the bridge
      bridge: 1 stale
      quiet_at: [5]
      firing_at: [10, 20]
      labels: {severity: none}
      says: This always fires. If it stops arriving, Prometheus or Alertmanager is down, and nothing can page.
    - name: stays quiet while nothing is scraped any more
      series:
        up{job="airvane"}: 1 stale
      quiet_at: [20]
    - name: resolves while Prometheus stores nothing
      series:
        up{job="airvane"}: 1x3
      firing_at: [40]
      quiet_at: [45, 900]
