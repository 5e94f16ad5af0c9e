"""The thin client and Python SDK."""

from muniment_client.connection import Connection
from muniment_client.errors import ClientError, Refused, Unreachable

__all__ = ["ClientError", "Connection", "Refused", "Unreachable"]
