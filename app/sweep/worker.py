"""The program of a sweep's local worker process.

It reads pickles from standard input: first the function that evaluates a case, and then one case
at a time. It writes each outcome to standard output, and ends when its input does.
"""

import os
import pickle
import signal
import threading
import traceback
from queue import SimpleQueue
from typing import Any, BinaryIO


def serve() -> None:
    """Solve the cases that the parent process sends, until it ends this one or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets it too, and ends this process
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the replies
    messages = SimpleQueue[Any]()
    threading.Thread(target=_read_messages, args=(requests, messages), daemon=True).start()
    evaluate = messages.get()
    while True:
        pickle.dump(evaluate(messages.get()), replies)
        replies.flush()


def _read_messages(requests: BinaryIO, messages: SimpleQueue[Any]) -> None:
    """Queue each message. If the parent dies, end the process, even in the middle of a case."""
    try:
        while True:
            messages.put(pickle.load(requests))
    except EOFError:
        pass
    except Exception:
        traceback.print_exc()
    os._exit(1)


if __name__ == "__main__":
    serve()
