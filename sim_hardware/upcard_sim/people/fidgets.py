"""The innocent noise of tidy people, none of which may raise a warning."""

from upcard_sim.people.players import Players
from upcard_sim.people.station import Station
from upcard_sim.world import pace
from upcard_sim.world.felt import DEALER, bet_spot, card_spot


async def fidget(at: Station, players: Players) -> None:
    """Until cancelled, do one harmless thing after another in any round whose plan has `noise`."""
    while True:
        # A chip that is snatched up as it lands was never a bet, so it must have rested first.
        resting = at.felt.spots_with_chips()
        await at.pace.linger(pace.BETWEEN_FIDGETS)
        round_ = at.round
        if round_.hands_off or at.untidy or not round_.plan.noise:
            continue
        match at.rng.choice(("sleeve", "sleeve", "restack", "restack", "look", "play early")):
            case "sleeve":
                await _brush(at)
            case "restack":
                stacks = [spot for spot in at.felt.spots_with_chips() if spot in resting]
                await _lift(at, stacks, pace.RESTACK)
            case "look" if at.terminal.state.phase == "deciding":
                hands = [spot for spot in at.felt.spots_with_cards() if spot != card_spot(DEALER)]
                await _lift(at, hands, pace.LOOK_AT_CARDS)
            case "play early" if round_.moves_left and not round_.plan.mistake:
                await players.play_early()


async def _brush(at: Station) -> None:
    spot = bet_spot(at.rng.randint(1, at.rules.rig.seats), at.rng.choice(at.game.bets))
    with at.felt.shaded(spot):
        await at.pace.linger(pace.SLEEVE)


async def _lift(at: Station, spots: list[str], span: pace.Span) -> None:
    if spots:
        with at.felt.lifted(at.rng.choice(spots)):
            await at.pace.linger(span)
