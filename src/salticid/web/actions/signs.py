"""What the links to a URL look like. Apart from `links`, since every command needs it and few need a parser."""

from enum import IntFlag


class Signs(IntFlag):
    """Of all the links to one URL. They are stored by value."""

    NONE = 0
    ORDINARY = 1  # One link to it has a label and no other sign, which outweighs the signs of the rest.
    NOFOLLOW = 2
    CONFIRMATION = 4
    METHOD = 8  # It declares one other than GET.
    ACTION = 16  # Its label or its icon names an action.
    PLAIN_ACTION = 32
    LOG_OUT = 64
    TOKEN = 128  # Its URL holds one of the page's tokens. Nothing outweighs this.
    IN_A_LIST = 256  # Its label reads like a command, but it stands among the titles of pages like it.
