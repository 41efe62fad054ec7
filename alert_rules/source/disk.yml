# In a file of its own, since one of its cases evaluates three hours of every rule beside it.
- alert: AirvaneDiskFilling
  severity: warning
  each: []
  # A tenth of a large disk is more than it needs.
  when: |
    airvane_disk_free_bytes < clamp_max(airvane_disk_size_bytes / 10, 20 * 2^30) * $disk_margin
    or (
      airvane_disk_free_bytes < airvane_disk_size_bytes * 0.3 * $disk_margin
      and predict_linear(airvane_disk_free_bytes[6h], 86400 * $disk_margin) < 0
      and airvane_disk_free_bytes offset 3h
    )
  summary: Airvane's disk is filling up
  description: >-
    The disk that holds Airvane's state has {{ $value | humanize1024 }}B free. Once it is full, no incident is noticed.
  dashboard: airvane
  means: The state folder's disk has under a tenth free (and under 20 GiB), or under 30% and will be full within a day
  ends: when the disk has room again
  ended: The disk has room again.
  needs: [stack]
  tests:
    - name: fires with under a tenth free
      series:
        airvane_disk_size_bytes: 20000000000x1
        airvane_disk_free_bytes: 2100000000 1073741824
      quiet_at: [0]
      firing_at: [5]
      labels: {severity: warning}
      says: The disk that holds Airvane's state has 1GiB free. Once it is full, no incident is noticed.
    - name: fires earlier for a disk that will be full within a day
      series:
        airvane_disk_size_bytes: 20000000000x2170
        airvane_disk_free_bytes: 5900000000-500000x2170
      quiet_at: [10795]
      firing_at: [10800]
    - name: stays quiet for a large disk with a twentieth free
      series:
        airvane_disk_size_bytes: 1000000000000x1
        airvane_disk_free_bytes: 50000000000x1
      quiet_at: [5]
    - name: resolves only well above the threshold
      series:
        airvane_disk_size_bytes: 20000000000x2
        airvane_disk_free_bytes: 1900000000 2900000000 3100000000
      firing_at: [0, 5]
      quiet_at: [10]
