"""What untidy people do with a hand once it has landed."""

from upcard_sim.people.players import Players
from upcard_sim.people.station import Station
from upcard_sim.world import habits
from upcard_sim.world.felt import DEALER, card_spot, seat_place


def begin(at: Station, place: str, players: Players) -> None:
    if place in at.round.plan.beside:
        return
    seat = next((seat for seat in at.round.stakes if seat_place(seat) == place), None)
    if seat is not None:
        at.handle(card_spot(place), _look(at, seat, players))
    elif place == DEALER and len(at.round.hands[DEALER]) == at.game.dealer_cards:
        at.handle(card_spot(place), _square_up(at))


async def _square_up(at: Station) -> None:
    if at.chance(at.cast.dealer.squares_up):
        await at.spend(at.cast.dealer.reach)
        await _lift(at, card_spot(DEALER), habits.SQUARING, at.cast.dealer.misses)


async def _look(at: Station, seat: int, players: Players) -> None:
    player, spot = at.cast.players[seat], card_spot(seat_place(seat))
    if at.chance(player.lifts_at_once):
        await at.pace.pause(at.rng.uniform(*habits.AT_ONCE_MS))
    else:
        await at.spend(habits.BEFORE_LOOKING)
        if at.felt.is_aside(spot) and at.chance(habits.STRAIGHTENED):
            at.felt.straighten(spot)
            await at.spend(habits.SQUARING)
    await _lift(at, spot, habits.LOOKING, player.misses)
    for _ in range(at.rng.randint(1, 3) if at.chance(player.taps) else 0):
        await at.spend(habits.TAP)
        await _lift(at, spot, habits.TAP, 0)
    if at.chance(player.looks_again):
        await at.spend(habits.SQUARING)
        await _lift(at, spot, habits.LOOKING, player.misses)
    if at.round.moves_left and not players.bides_time(seat):
        if at.chance(player.plays_early):
            await players.play_early(seat)
        if at.chance(player.folds_early):
            await players.fold_early(seat)


async def _lift(at: Station, spot: str, spell: habits.Spell, misses: float) -> None:
    with at.felt.lifted(spot):
        await at.spend(spell)
        (at.felt.put_aside if at.chance(misses) else at.felt.straighten)(spot)
