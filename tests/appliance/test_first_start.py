"""Power cuts during the first start."""

from device.privileged import vault
from store.db.data_folder import STORE

CUT_WHEN = {
    "the volume is being made": str(vault.DRAFT),
    "the store is being made": str(vault.MOUNT / "data" / STORE),
}


def cut_when(vm, moment):
    """Go through the first start, and cut the power after its last tap. Returns its code."""
    code = vm("up_to_the_code()")
    vm(f"in_background(lambda: page.post('/start/confirm', code={code!r}))")
    vm(f"wait(lambda: os.path.exists({CUT_WHEN[moment]!r}), 900, every=0.01)")
    vm.cut_power()
    vm.boot()
    vm("connect()")
    return code


def test_a_cut_before_the_volume_is_whole_starts_again_from_the_beginning(vm):
    cut_when(vm, "the volume is being made")
    assert "this is our first device" in vm("page.get('/')")


def test_a_cut_after_that_goes_on_with_the_code_that_was_written_down(vm):
    code = cut_when(vm, "the store is being made")
    vm("page.post('/unlock', secret=PASSPHRASE, **clock())")
    assert "has its recovery code already" in vm("page.get('/')")
    vm("page.post('/start/clinic', way='join')")
    vm("make_administrator()")
    vm(f"page.post('/start/join', code={code!r})")
    vm("get_ready()")
    assert vm("wait(capture)")
    assert "0 problems" in vm.sh("lesionary verify")


def test_the_journal_of_the_start_before_the_cut_is_kept(vm):
    assert "Lesionary's bedside" in vm.sh("journalctl --boot=-1 --unit=lesionary --no-pager")
