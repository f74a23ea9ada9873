"""Where the packets went.

The sensors say when each packet was taken, and when each card spot was covered and uncovered. They
do not say which packet it was. So every story that fits is kept, with a cost for how unlikely it
is. `evidence` is what was seen, `costs` weighs each `landing` by `carries` and `touches`, `search`
finds the cheapest stories, `doubt` says which card would tell them apart, and `certainty` says when
one is beyond doubt. All of it is pure and bounded.
"""
