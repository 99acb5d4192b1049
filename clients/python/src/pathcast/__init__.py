"""A client for the Pathcast render server."""

from .client import Client
from .errors import BusyError, PathcastError, UnreachableError
from .frames import Frame, Part, parse_frame
from .products import Choice, Group, Product, Rule
from .results import Access, Asset, Camera, Hit, Hotspot, Link, Picture, Resolved
from .session import Session, StreamOptions
from .views import Size, View, merge

__all__ = [
    "Access",
    "Asset",
    "BusyError",
    "Camera",
    "Choice",
    "Client",
    "Frame",
    "Group",
    "Hit",
    "Hotspot",
    "Link",
    "Part",
    "PathcastError",
    "Picture",
    "Product",
    "Resolved",
    "Rule",
    "Session",
    "Size",
    "StreamOptions",
    "UnreachableError",
    "View",
    "merge",
    "parse_frame",
]
