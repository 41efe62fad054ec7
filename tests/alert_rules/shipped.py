from alert_rules.generate.files import every_alert, subjects

ALERTS = every_alert()
OF_THE_PLATFORM = {alert.alert: alert for alerts in subjects().values() for alert in alerts}
