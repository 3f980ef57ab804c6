"""What all sections of the settings share."""

import msgspec


class Section(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """One table of the TOML file. An unknown key is an error."""
