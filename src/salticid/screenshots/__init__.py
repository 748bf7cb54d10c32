"""`--screenshots`: a picture of each version of each HTML page. `store/screenshots.py` keeps them.

feature     the option, and what `status` and `why` say
extension   takes them, beside the loop
images      reads one
"""
