"""The logins of hosted Airflows. Each one's client is imported only when it is configured."""
