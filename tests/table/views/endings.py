"""Rounds that end in trouble, for the tests of the dealer's moves."""

from tests.support.core import Core
from upcard.contract import commands as do

CRAZY = "crazy-4-poker"
NOTHING, KINGS, ACES = "2c 5d 7h 9s Jc", "Kd Kh 3c 6s 8d", "Ad Ah 3d 6h 8c"
ROYAL, DULL_DEALER = "As Ks Qs Js Ts", "Kc 4d 2h 9d 7c"


def told(moves):
    return [(move.seat, move.bet, move.do, move.chips) for move in moves]


def call_and_rule(core, ruling, about="dispute"):
    core.wait(1000)
    core.command(do.CallFloor(about=about))
    core.rule(ruling)


def fold_with_queens_up(hand, *, swept):
    core = Core(game=CRAZY)
    core.lock(1, also=["seat1.queens_up"], stacked=f"{hand} {DULL_DEALER}")
    core.deal()
    core.clear("seat1.ante", "seat1.super_bonus", "seat1.cards", *["seat1.queens_up"] * swept)
    core.wait(3000)
    core.reveal()
    return core


def a_pulled_winner():
    core = Core()
    core.lock(1, also=["seat1.aces_up"], stacked=ACES)
    core.deal()
    core.play(1)
    core.clear("seat1.aces_up")
    core.wait(3000)
    core.reveal()
    return core


def a_reduced_play():
    core = Core(game=CRAZY, rig="rfid")
    core.lock(1, stacked=f"{KINGS} {DULL_DEALER}")
    core.deal()
    core.play(1, cents=3000)
    core.reveal()
    core.rule("reduce-play")
    return core
