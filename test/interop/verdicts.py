"""What the official SDK makes of each stored message's Agent-Sender header."""

from types import SimpleNamespace

from bus import report, settings
from synadia_ai.agents import MalformedSenderHeaderError, SenderVerificationError, format_sender, verify_sender


def verdict(subject, payload, header):
    message = SimpleNamespace(subject=subject, data=payload.encode(), headers={"Agent-Sender": header})
    try:
        return format_sender(verify_sender(message, "stored"))
    except MalformedSenderHeaderError:
        return 400
    except SenderVerificationError as error:
        return error.code


report([verdict(**message) for message in settings])
