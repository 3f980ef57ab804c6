"""The network's view of the object in the middle of a window, when there is no target to compare it with."""

from edge_tracker.core.arithmetic import shift_round, times, wide_exp_q16
from edge_tracker.core.fused.asking import FIRST_ANSWER, MIDDLE, OUTPUTS, box_output_q16, logistic_q24
from edge_tracker.core.fused.network import NETWORK_WORK, answer, embed, take_keys
from edge_tracker.core.fused.network_layout import shared_network
from edge_tracker.core.records import Place, new_record
from edge_tracker.core.tables import new_tables
from edge_tracker.frame import Planes
from edge_tracker.parameters.architecture import TAP_BOX_OUTPUT, TAP_SCORE


class ObjectFinder:
    """It calls only kernels that `fused` compiles for itself."""

    def __init__(self, planes: Planes) -> None:
        self._planes, self._work, self._tables = planes, new_record(NETWORK_WORK), new_tables()

    def fit(self, place: Place) -> tuple[Place, int]:
        """The object's place, and the Q16 overlap that the network expects of it. The window is its own template."""
        embed(self._work, shared_network(), self._tables, self._planes, place, 0, shared_network().no_colours_q12)
        take_keys(self._work)
        answer(self._work, shared_network(), self._work.keys_q12, self._work.keys_q12)
        outputs_q8 = self._work.maps[FIRST_ANSWER + MIDDLE * OUTPUTS :].tolist()
        x, y, width, height = map(box_output_q16, outputs_q8[TAP_BOX_OUTPUT : TAP_BOX_OUTPUT + 4])
        centre = place[0] + times(place[2], x), place[1] + times(place[3], y)
        sides = times(place[2], wide_exp_q16(width)), times(place[3], wide_exp_q16(height))
        return (*centre, *sides), shift_round(logistic_q24(self._tables, outputs_q8[TAP_SCORE]), 8)
