"""From an alert to a person: the rule files, Alertmanager's set-up and the messages."""
