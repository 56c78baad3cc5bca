import pytest

from clinic.atlas.browse import shelf
from clinic.atlas.signatures import load_atlas
from clinic.atlas.weights import current
from clinic.neighbours.search import search
from store.db import change_log
from store.db.cases import read_cases
from store.db.records import Lesion
from store.sites import read_site


@pytest.mark.parametrize("site", ["nail", "mucosa", "oral or genital"])
def test_a_nail_or_mucosa_is_in_the_atlas_but_never_a_skin_lesions_neighbour(stocked, site):
    atlas, weights = load_atlas(stocked), current(stocked, stocked.model)
    case, signature = list(read_cases(stocked, stocked.model))[0]  # noqa: RUF015
    assert search(atlas, signature, weights).neighbours[0].case == case
    with stocked.transaction():
        change_log.write(stocked, Lesion(case.lesion, site=site), "tester")
    atlas.catch_up(stocked)
    answer = search(atlas, signature, weights, top=40)
    assert case.lesion not in [each.case.lesion for each in answer.neighbours]
    assert all(each.atlas_share == each.shown / 39 for each in answer.tally())
    assert [each.lesion for each in shelf(atlas, "", read_site(site), 0).cases] == [case.lesion]
