"""Focused crawling: how relevant a page is, and which link promises most.

feature, options, setup                how it joins the core
policy                                 scores each page, gives its links their `clues`, and ranks links: start here
extension, scheduler, rescoring        run the model, save what is learned, and keep the queue in order
excerpt, passages, mentions            what is read of a page, and of each link on it
relevance                              a page's score, from these signals:
phrases, naive_bayes, embedding_score  the topic's own words, those that are learned, and sentence embeddings
country, geoip                         where a page is from
link_scorer, pagerank, colony/         a link's priority
topic, examples, seed_search           what the crawl is after, and where it starts
thesaurus, ontology_files              widen a topic, and put pages under concepts for `annotations`
saved_topic, scores                    what is kept in the folder
"""
