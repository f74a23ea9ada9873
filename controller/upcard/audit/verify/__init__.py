"""`upcard verify`: does every record follow from those before it?"""
