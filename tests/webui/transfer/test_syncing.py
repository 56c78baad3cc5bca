"""Syncs that go wrong, by touch."""

import errno
import threading
import time

import pytest
from playwright.sync_api import expect

from clinic.access import accounts, recovery
from clinic.common.audit import CONSOLE
from clinic.records import erasure
from store.sync import keys
from store.sync.stick import Stick
from tests.bedside import PIN
from tests.client import Client
from tests.records import CODE, DOCTOR, add_patient, carry, clinic, confirm, photograph_of, report
from tests.samples import photograph
from tests.webui.serving import serve


def tap_sync(hand):
    for name in "Device", "Sync and sticks", "Sync":
        hand.tap(name)


def test_a_slow_reply_still_leads_to_the_task_that_it_started(hand, store, monkeypatch):
    with serve(store) as (url, daemon):
        recovery.adopt(store, CODE, DOCTOR, confirmed=True)
        hand.sign_in(url)
        hand.tap("Device")
        hand.tap("Sync and sticks")
        start, ended = daemon.tasks.start, threading.Event()

        def start_slowly(kind, work, *rest, **named):
            task = start(kind, lambda *args: ended.wait() and work(*args), *rest, **named)
            time.sleep(1.2)  # the page asks for news meanwhile, and hears that a task runs
            ended.set()
            return task

        monkeypatch.setattr(daemon.tasks, "start", start_slowly)
        hand.tap("Sync")
        hand.sees("Synced.")


def test_an_administrator_sees_what_held_changes_would_do_and_decides(hand, tmp_path):
    with clinic(tmp_path) as (a, stolen, stick):
        victim = add_patient(a, "<B>P1")
        capture = photograph_of(a, photograph(1)[0], add_patient(a, "P2"))
        specimen = confirm(a, capture, "melanoma")
        carry(stick, a, stolen)
        recovery.adopt(a, recovery.new_code(a), CONSOLE)
        erasure.erase_patient(stolen, victim, DOCTOR)
        report(stolen, specimen, "nevus", capture)
        carry(stick, stolen)
        with serve(a) as (url, _):
            hand.sign_in(url)
            tap_sync(hand)
            hand.sees("None was applied")
            hand.tap("See what they would do")
            expect(hand.page.locator("tr").first).to_contain_text("<B>P1")
            hand.sees("Nevus")
            hand.inspect("held changes")
            hand.tap("Accept all")
            hand.tap("Yes")
            hand.sees("Wrong PIN")
            assert a.db["patients"].count == 2
            hand.type("Your PIN", PIN)
            hand.tap("Accept all")
            hand.tap("Yes")
            hand.sees("Synced.")
            assert a.db["patients"].count == 1
            accounts.add_account(a, "Nurse", PIN, CONSOLE, admin=False)
            (nurse := Client(url)).post("/sign-in", name="Nurse", pin=PIN)
            for path in "/sticks/held", "/sticks/write-off":
                with pytest.raises(RuntimeError, match="403"):
                    nurse.post(path, stick="stick", code="0")


def test_a_sync_that_fails_during_an_examination_is_said_there(hand, tmp_path, monkeypatch):
    examining = threading.Event()

    def fill_up(*_):
        examining.wait()
        raise OSError(errno.ENOSPC, "")

    with clinic(tmp_path, 1) as (a, _), serve(a) as (url, _):
        with monkeypatch.context() as patch:
            patch.setattr(Stick, "write", fill_up)
            try:
                hand.sign_in(url)
                tap_sync(hand)
                hand.open_patient("A1")
                hand.tap("Scope")
            finally:
                examining.set()
            hand.sees("Sync did not finish")
        hand.inspect("a failed sync at the bedside")
        hand.tap("Sync did not finish. Tap to see why.")
        hand.sees("The stick is full")
        hand.tap("Lock")
        hand.sees("Sign in")
        hand.type("PIN", PIN)
        hand.tap("Sign in")
        hand.sees("Open a patient")
        expect(hand.page.locator("#task")).to_be_hidden()
        hand.tap("The last sync failed")
        hand.tap("Sync")
        hand.sees("Synced.")
        hand.tap("Done")
        hand.sees("Open a patient")
        expect(hand.page.get_by_text("The last sync failed")).to_have_count(0)


def test_a_code_that_is_not_the_clinics_next_is_used_only_after_a_question(tmp_path):
    with clinic(tmp_path, 1) as (a, _), serve(a) as (url, _):
        (client := Client(url)).post("/sign-in", name="Doctor", pin=PIN)

        def enter(code, **answer):
            asked = client.post("/device/key/join", code=code, old_pin=PIN).endswith("/doubt")
            if asked:
                assert "Is this the right code?" in client.get("/device/key/doubt")
                client.post("/device/key/doubt", **answer)
            return asked, keys.keyring(a)[0] == keys.key_of(a, code)

        assert enter(recovery.new_code()) == (True, False)
        assert enter(recovery.new_code(), confirmed=1) == (True, True)
        assert enter(CODE) == (False, True)
        assert enter(recovery.new_code(a)) == (False, True)
