def printable(text: str) -> str:
    """Ids and errors come from elsewhere, and must not start a line of their own or steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
