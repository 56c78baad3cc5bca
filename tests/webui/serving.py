"""The page, served for real on loopback."""

import threading
from contextlib import contextmanager, suppress

from waitress import wasyncore

from tests.bedside import running
from webui.app import create_app
from webui.server import create_server


@contextmanager
def serve(store, port=0, **options):
    with running(store, **options) as daemon:
        server = create_server(create_app(daemon), port)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.effective_port}", daemon
        finally:
            with suppress(OSError):  # a server that is awake may close before it is woken
                server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
            thread.join()
            server.task_dispatcher.shutdown()
