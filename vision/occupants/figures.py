"""Follows each figure from look to look, and notes whether it has moved."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from vision.falls import kinematics, tracker
from vision.falls.observation import Stance
from vision.occupants import movement
from vision.occupants.movement import grown
from vision.occupants.parameters import Parameters
from vision.occupants.state import Evidence, Figure, Role, resident_among
from vision.room.grid import Mask
from vision.types import Box, Posture


def is_moving(figure: Figure, time_s: float, p: Parameters) -> bool:
    return time_s - figure.moved_at_s <= p.movement_s


def is_walking(figure: Figure, p: Parameters) -> bool:
    """When it was last seen. A box that only grows or shrinks has one side that stays, and is not walking."""
    then, now = figure.trail[0].box, figure.box
    across = min(abs(now.left - then.left), abs(now.right - then.right)) * figure.last.aspect
    along = min(abs(now.top - then.top), abs(now.bottom - then.bottom))
    if all(stance.person.posture is Posture.UPRIGHT for stance in figure.trail):
        # From a camera at head height, the head of someone who walks towards it stays where it is.
        along = abs(now.bottom - then.bottom)
    has_travelled = max(across, along) >= p.walk_lengths * size(figure.last)
    return has_travelled and is_moving(figure, figure.last.time_s, p) and figure.posture is not Posture.ON_FURNITURE


def is_resting(figure: Figure, p: Parameters) -> bool:
    return figure.posture is not Posture.UPRIGHT and not figure.is_lost and not is_walking(figure, p)


def is_changing_posture(figure: Figure, p: Parameters) -> bool:
    postures = _postures(figure.last, p)
    return postures[figure.posture] < max(postures)


def size(stance: Stance) -> float:
    """Its longer side, in picture heights."""
    return max(stance.box.width * stance.aspect, stance.box.height)


def reach(figure: Figure, p: Parameters) -> list[Box]:
    """Where it may have changed the picture since the look before."""
    return [grown(stance.box, p.falls.touching_margin) for stance in figure.trail[-2:]]


def are_close(first: Figure, second: Figure, p: Parameters) -> bool:
    return tracker.touches(first.box, second.box, p.falls.touching_margin)


def followed(figures: Sequence[Figure], seen: Evidence, p: Parameters) -> list[Figure]:
    """The figures after this look, with a new shape for each detection that is none of them."""
    pairs = _pairs(figures, seen, p)
    stances = {id(figure): stance for figure, stance in pairs}
    after = [_seen_as(figure, stances.get(id(figure)), seen.time_s, p) for figure in figures]
    new = (each for each in tracker.unpaired(seen.stances, pairs) if each.person.confidence >= p.faint_confidence)
    after += map(_new_shape, new)
    return [_with_posture(_with_movement(figure, after, seen, p), seen.time_s, p) for figure in after]


def _new_shape(stance: Stance) -> Figure:
    return Figure(stance.time_s, stance, (stance,), stance.person.postures, stance.time_s)


def _pairs(figures: Sequence[Figure], seen: Evidence, p: Parameters) -> list[tuple[Figure, Stance]]:
    """Whatever has stayed put is paired first, so that a passer-by does not change places with it."""
    people, resident = [figure for figure in figures if figure.role is not Role.SHAPE], resident_among(figures)

    def has_stayed(figure: Figure, stance: Stance) -> bool:
        overlap = figure.box.iou(stance.box)
        is_same = overlap >= p.stayed_iou and stance.person.posture is figure.last.person.posture
        return is_same and may_be(figure, stance) and all(overlap >= person.box.iou(stance.box) for person in people)

    def may_be(figure: Figure, stance: Stance) -> bool:
        return _may_be(figure, stance, seen, p)

    def is_plainly(figure: Figure, stance: Stance) -> bool:
        """Someone who lies back can leave a weak detection behind, which fits their old box better than they do."""
        is_sure = stance.person.confidence >= p.falls.sure_confidence
        return is_sure and figure.box.iou(stance.box) >= p.overlap_iou

    def may_be_attending(visitor: Figure, stance: Stance) -> bool:
        return resident is not None and may_be(visitor, stance) and not _is_more_like(resident, visitor, stance, p)

    # The detector often makes one figure of a carer and whom they bend over. It is the carer who has moved.
    attending = [each for each in people if resident and each is not resident and _attends(each, resident, p)]
    others = [each for each in people if not any(each is visitor for visitor in attending)]
    rounds: list[tuple[Sequence[Figure], Callable[[Figure, Stance], bool]]] = [
        (figures, has_stayed),
        (attending, may_be_attending),
        (others, is_plainly),
        (others, may_be),
        ([figure for figure in figures if figure.role is Role.SHAPE], may_be),
    ]
    pairs: list[tuple[Figure, Stance]] = []
    for group, fits in rounds:
        free = [figure for figure in group if not any(figure is paired for paired, _ in pairs)]
        if free and (stances := tracker.unpaired(seen.stances, pairs)):
            pairs += tracker.assign(free, lambda figure: figure.box, stances, fits)
    return pairs


def _attends(visitor: Figure, resident: Figure, p: Parameters) -> bool:
    return not visitor.is_lost and resident.posture is not Posture.UPRIGHT and are_close(visitor, resident, p)


def _is_more_like(resident: Figure, visitor: Figure, stance: Stance, p: Parameters) -> bool:
    least = p.overlap_iou if resident.posture is Posture.ON_FURNITURE else visitor.box.iou(stance.box)
    return stance.person.posture is resident.posture and resident.box.iou(stance.box) > least


def _may_be(figure: Figure, stance: Stance, seen: Evidence, p: Parameters) -> bool:
    is_faint, overlap = stance.person.confidence < p.falls.clear_confidence, figure.box.iou(stance.box)
    if is_faint:
        # Someone on their feet is easy to see, so a faint figure where they stood is a coat or a door frame.
        return overlap >= p.same_iou and (figure.role is Role.SHAPE or figure.posture is not Posture.UPRIGHT)
    if overlap >= p.overlap_iou or stance.person.posture is Posture.ON_FURNITURE:
        return overlap >= p.overlap_iou
    is_still = not is_moving(figure, seen.time_s, p)
    fixed = {
        Role.SHAPE: is_still,
        Role.VISITOR: is_still and is_resting(figure, p),
        Role.RESIDENT: is_resting(figure, p),
    }
    has_come = figure.is_seen if seen.moved is None else movement.has_stirred(seen.moved, stance.box, p)
    return not fixed[figure.role] and has_come and tracker.could_walk(figure.last, stance, p.falls)


def _seen_as(figure: Figure, stance: Stance | None, time_s: float, p: Parameters) -> Figure:
    if stance is None:
        return replace(figure, missed_since_s=time_s) if figure.is_seen else figure
    if figure.role is Role.SHAPE and figure.missed_for_s(time_s) > p.movement_s:
        return replace(_new_shape(stance), known_since_s=figure.known_since_s)
    recent = [each for each in figure.trail if time_s - each.time_s <= p.movement_s] or [figure.last]
    return replace(figure, trail=(*recent, stance), missed_since_s=None, is_lost=False)


def _with_movement(figure: Figure, everyone: Sequence[Figure], seen: Evidence, p: Parameters) -> Figure:
    if seen.moved is None or not _has_stirred(figure, everyone, seen.moved, p):
        return figure
    return replace(figure, moved_at_s=seen.time_s, stirs=figure.stirs * is_moving(figure, seen.time_s, p) + 1)


def _has_stirred(figure: Figure, everyone: Sequence[Figure], moved: Mask, p: Parameters) -> bool:
    lefts, tops, rights, bottoms = zip(*(stance.box for stance in figure.trail[-2:]), strict=True)
    swept = Box(min(lefts), min(tops), max(rights), max(bottoms)) if figure.is_seen else figure.box
    if not movement.has_stirred(moved, swept, p):
        return False
    if figure.posture is not Posture.UPRIGHT:
        passers = (each for each in everyone if each is not figure and _may_pass_by(each, p))
        if not movement.has_stirred(movement.outside(moved, (b for each in passers for b in reach(each, p))), swept, p):
            return False
    return figure.role is not Role.SHAPE or is_walking(figure, p) or movement.is_confined(moved, swept, p)


def _may_pass_by(figure: Figure, p: Parameters) -> bool:
    is_upright = figure.last.person.posture is Posture.UPRIGHT and figure.is_seen
    return figure.role is Role.VISITOR or (is_upright and figure.last.person.confidence >= p.falls.clear_confidence)


def _with_posture(figure: Figure, time_s: float, p: Parameters) -> Figure:
    person, still_s = figure.last.person, time_s - figure.moved_at_s
    is_fixed = still_s > p.posture_fixed_s and figure.role is not Role.SHAPE and figure.posture is not Posture.ON_FLOOR
    if is_fixed or not figure.is_seen:
        return figure
    trust = max(person.confidence, p.falls.sure_confidence)
    weight = (p.moving_weight if still_s <= p.movement_s else p.resting_weight) * trust
    mean = tuple(
        old + weight * (new - old) for old, new in zip(figure.postures, _postures(figure.last, p), strict=True)
    )
    after = replace(figure, postures=mean)
    return after if after.posture is figure.posture else replace(after, posture_since_s=time_s)


def _postures(stance: Stance, p: Parameters) -> tuple[float, ...]:
    """A duvet over the legs makes someone who sits up in bed look as if they lay there, but their trunk tells."""
    upright, seated, on_furniture, on_floor = stance.person.postures
    if stance.person.posture is not Posture.ON_FURNITURE or kinematics.lies(stance, p.falls):
        return stance.person.postures
    sits_up = stance.trunk_degrees < p.falls.sits_up_degrees
    return (upright, seated + on_furniture, 0.0, on_floor) if sits_up else stance.person.postures
