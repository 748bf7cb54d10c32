"""Keeps the crawl one and the same visitor: signed in if it should be, and with the preferences that it arrived with.

| File | Job |
|---|---|
| `keeper` | Fetches a visit, and again if its session turns out to have gone bad |
| `session` | What the two kinds of session share, and the requests that they make |
| `signed_in`, `login` | A session from `--login`: how to tell that it has ended, and how to get one |
| `anonymous` | A session that the site hands out, in which it may keep a language or a currency |
| `held_cookies` | Cookies that are sent only where a page needs them |
| `views` | Compares what two visitors are shown |
"""
