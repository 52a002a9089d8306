"""Works out which figure is the resident and which are visitors."""

import math
from dataclasses import replace

from vision.falls import matching, tracker
from vision.occupants import departures, movement, places
from vision.occupants.figures import are_close, is_moving, is_resting, is_walking, size
from vision.occupants.parameters import Parameters
from vision.occupants.state import Departure, Evidence, Figure, Occupancy, Role
from vision.room.zones import ZoneKind
from vision.types import Posture


def assigned(room: Occupancy, seen: Evidence, p: Parameters) -> Occupancy:
    """`room` has this look's figures, and the time of the look before."""
    found = (_with_resident_found, _with_helped_person_found)
    for rule in (_with_newcomers, *found, _with_new_people, departures.noted, _with_guest_at_home):
        room = rule(room, seen, p)
    return replace(room, figures=tuple(each for each in room.figures if _is_kept(each, room, seen.time_s, p)))


def _is_missing(resident: Figure) -> bool:
    return resident.is_lost or (not resident.is_seen and resident.posture is Posture.UPRIGHT)


def _clear_shapes(room: Occupancy, p: Parameters) -> list[Figure]:
    shapes = (each for each in room.figures if each.role is Role.SHAPE and each.is_seen)
    return [shape for shape in shapes if shape.last.person.confidence >= p.falls.clear_confidence]


def _with_newcomers(room: Occupancy, seen: Evidence, p: Parameters) -> Occupancy:
    """Notes which new shapes may be someone coming in. Whatever the first look finds was there already."""
    for figure in room.figures if room.looked_at_s > -math.inf else ():
        if figure.first.time_s == seen.time_s and _may_be_entering(figure, room.resident, seen, p):
            room = room.changed(figure, replace(figure, has_entered=True))
    return room


def _may_be_entering(shape: Figure, resident: Figure | None, seen: Evidence, p: Parameters) -> bool:
    """Away from any way in, a figure that appears while the resident walks about may be their reflection."""
    if resident is None:
        return True
    is_a_way = places.is_a_way(shape.box, seen, p)
    if not are_close(resident, shape, p):
        may_have_got_up = is_moving(resident, seen.time_s, p) and tracker.could_walk(resident.last, shape.last, p.falls)
        return is_a_way or (is_resting(resident, p) and not may_have_got_up)
    # Someone who gets out of bed can leave a lying shape behind, but first they must have moved.
    has_kept_still = resident.stirs <= 1 or not is_moving(resident, seen.time_s, p)
    is_another = has_kept_still or (resident.is_seen and resident.posture is not Posture.ON_FURNITURE)
    return is_a_way and is_another and shape.box.share_in(resident.box) < p.place_share


def _with_resident_found(room: Occupancy, seen: Evidence, p: Parameters) -> Occupancy:
    """The detector may make two figures of someone at rest and their bedding or their chair, and then only one."""
    resident = room.resident
    if resident is None or resident.posture is Posture.UPRIGHT:
        return room
    # Beside a visitor, a new figure is the resident only if it is clear that it is not the visitor.
    attending = [visitor for visitor in room.visitors if are_close(visitor, resident, p) and not visitor.is_lost]
    is_attended = any(resident.is_seen or not visitor.is_seen for visitor in attending)
    for shape in _clear_shapes(room, p):
        is_in_their_place = shape.posture is resident.posture and shape.box.iou(resident.box) >= p.same_iou
        is_rest_of_them = is_moving(resident, seen.time_s, p) and are_close(resident, shape, p) and not is_attended
        has_lain_back = is_rest_of_them and is_moving(shape, seen.time_s, p) and resident.missed_for_s(seen.time_s) > 0
        has_risen = is_rest_of_them and _has_just_risen(shape, resident, seen, p)
        if has_risen or (not resident.is_seen and (is_in_their_place or has_lain_back)):
            found = replace(shape, moved_at_s=resident.moved_at_s, stirs=resident.stirs)
            return room.changed(shape, found).with_resident(found)
    return room


def _has_just_risen(shape: Figure, resident: Figure, seen: Evidence, p: Parameters) -> bool:
    if shape.has_entered or shape.last.person.confidence < p.falls.sure_confidence or shape.posture >= resident.posture:
        return False
    if seen.moved is not None and seen.time_s - shape.first.time_s <= p.movement_s:
        return movement.has_stirred(seen.moved, shape.box, p)
    return shape.moved_at_s == seen.time_s and resident.posture is Posture.ON_FURNITURE


def _with_helped_person_found(room: Occupancy, seen: Evidence, p: Parameters) -> Occupancy:
    """Of two people close together, one's movement hides the other's, who may then turn up as a new shape."""
    people = [each for each in room.figures if each.role is not Role.SHAPE]
    missing = [each for each in people if not each.is_seen]
    if len(missing) != 1 or not any(each.is_seen and are_close(each, missing[0], p) for each in people):
        return room
    person = missing[0]
    for shape in _clear_shapes(room, p):
        came_as_they_went = abs(person.missed_for_s(shape.known_since_s)) <= p.movement_s
        is_believed = shape.known_since_s < seen.time_s and shape.last.person.confidence >= p.falls.sure_confidence
        may_be_bedding = shape.posture >= Posture.ON_FURNITURE and shape.box.iou(shape.first.box) >= p.stayed_iou
        if came_as_they_went and is_believed and not may_be_bedding and are_close(shape, person, p):
            found = replace(shape, role=person.role, moved_at_s=seen.time_s, stirs=person.stirs)
            return room.changed(person, None).changed(shape, found)
    return room


def _with_new_people(room: Occupancy, seen: Evidence, p: Parameters) -> Occupancy:
    shapes = [shape for shape in _clear_shapes(room, p) if _has_come_alive(shape, seen, p)]
    for shape in sorted(shapes, key=lambda each: -size(each.last)):
        room = _with_walker(room, shape, seen, p) if _walks(shape, seen, p) else _with_stirrer(room, shape, seen, p)
    return room


def _has_come_alive(shape: Figure, seen: Evidence, p: Parameters) -> bool:
    if (
        shape.moved_at_s < seen.time_s
        or shape.stirs < p.stirs_needed
        or places.is_on_a_screen(shape.box, seen.memory, p)
    ):
        return False
    would_fit_a_screen = size(shape.last) < p.small_size and shape.posture in (Posture.UPRIGHT, Posture.SEATED)
    return not would_fit_a_screen or math.dist(shape.first.box.centre, shape.box.centre) >= p.screen_width


def _walks(shape: Figure, seen: Evidence, p: Parameters) -> bool:
    """Someone who comes into view on their feet need not go far to be believed, least of all at a door."""
    if is_walking(shape, p):
        return True
    if not (shape.has_entered and matching.is_plainly(shape.last, p.falls, Posture.UPRIGHT)):
        return False
    is_fresh = seen.time_s - shape.first.time_s <= p.movement_s
    return is_fresh and (shape.stirs >= p.stirs_to_overrule or places.is_a_way(shape.first.box, seen, p))


def _with_walker(room: Occupancy, walker: Figure, seen: Evidence, p: Parameters) -> Occupancy:
    resident = room.resident
    if resident is None or _is_missing(resident):
        is_visitor = _is_not_from_the_bathroom(room.departure, walker, seen, p)
    elif walker.has_entered:
        is_visitor = True
    elif is_resting(resident, p) and not any(are_close(walker, each, p) for each in room.visitors):
        # Of two people who were both there already, the one on their feet is the one to know about.
        return replace(room.with_resident(walker), is_accounted_for=room.is_accounted_for and not resident.is_seen)
    else:
        return room
    return room.changed(walker, replace(walker, role=Role.VISITOR)) if is_visitor else room.with_resident(walker)


def _is_not_from_the_bathroom(departure: Departure | None, walker: Figure, seen: Evidence, p: Parameters) -> bool:
    """A bathroom has one door, so whoever comes in by another way is not the resident who went in there."""
    if not (departure and departure.door and departure.door.kind is ZoneKind.DOOR):
        return False
    origin = walker.first.box
    return places.is_a_way(origin, seen, p) and not departure.door.share_of(origin)


def _with_stirrer(room: Occupancy, shape: Figure, seen: Evidence, p: Parameters) -> Occupancy:
    """A shape that moves where it is may be the resident. It takes more to overrule having seen them leave."""
    resident = room.resident
    people = (each for each in room.figures if each.role is not Role.SHAPE and each.is_seen)
    if any(are_close(shape, each, p) for each in people):
        return room
    is_unlikely = room.departure is not None or places.is_a_fixture(shape.box, seen.memory, p)
    if is_unlikely and (shape.stirs < p.stirs_to_overrule or shape.last.person.confidence < p.falls.sure_confidence):
        return room
    if resident is None or _is_missing(resident):
        return room.with_resident(shape)
    if room.is_accounted_for or shape.known_since_s > resident.first.time_s:
        return room
    if resident.has_entered:
        # Whoever came in has come to see a sleeper.
        return room.with_resident(shape, former=Role.VISITOR) if shape.posture is Posture.ON_FURNITURE else room
    is_more_active = matching.is_plainly(shape.last, p.falls, Posture.UPRIGHT) and is_resting(resident, p)
    return room.with_resident(shape) if is_more_active else room


def _with_guest_at_home(room: Occupancy, seen: Evidence, p: Parameters) -> Occupancy:
    """A visitor who takes to the bed while the resident stands, or sits long in an empty room, is the resident."""
    resident = room.resident
    is_missing = resident is None or resident.is_lost
    is_standing = resident is not None and resident.posture is Posture.UPRIGHT
    for visitor in room.visitors:
        for_s, sits = seen.time_s - visitor.posture_since_s if visitor.is_seen else 0, visitor.posture is Posture.SEATED
        lies = visitor.posture is Posture.ON_FURNITURE and (is_missing or is_standing)
        takes_the_bed = lies or (sits and is_standing and places.sits_on_a_bed(visitor.box, seen, p))
        if (takes_the_bed and for_s >= p.hold_s) or (sits and is_missing and for_s >= p.guest_s):
            return room.with_resident(visitor, former=Role.VISITOR)
    return room


def _is_kept(figure: Figure, room: Occupancy, time_s: float, p: Parameters) -> bool:
    """A shape goes once it has been missed for long, or someone rests in its place, or it was a passing mistake."""
    if figure.role is not Role.SHAPE or figure.is_seen:
        return True
    resident, missed_s = room.resident, figure.missed_for_s(time_s)
    if resident and is_resting(resident, p) and resident.box.iou(figure.box) >= p.stayed_iou:
        return False
    was_passing = figure.last.time_s - figure.moved_at_s <= p.movement_s and figure.posture is Posture.UPRIGHT
    return missed_s <= (p.movement_s if was_passing else p.shape_kept_s)
