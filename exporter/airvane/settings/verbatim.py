"""YAML that Airvane hands to another program without knowing its keys."""


class Verbatim(dict[str, object]):
    """Lists, dicts and text, with every `${...}` filled in. Any of it may be secret."""

    def __repr__(self) -> str:
        return f"<{', '.join(self)}>"
