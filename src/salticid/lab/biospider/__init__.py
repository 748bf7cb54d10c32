"""BioSpider: a grid of pages as an ecosystem, in which spiders learn to find content and to avoid traps.

A `study` makes `runs` for some `settings`. A run is an `ecosystem` of spiders with `minds` in a `world`, measured by
`indicators`. `paper` has the published experiments, `claims` tests them, and `tables`, `page` and `results` report.

The paper leaves these mechanisms open:

- The grid's edges join. A page that is taken reappears on a vacant cell, and traps stay. A spider that asks for a
  forbidden page pays, and stays. Each cell in view is misread by itself, as any of the other four kinds.
- A rule names a cell to go to, that cell's kind, and the kinds of up to about half of the others.
- Each matching rule bids its strength, less the length of the shortest path around what looks harmful. The spider
  takes one step of the winner's path, or guesses a cell if no rule of strength 0 or more matches. Spiders choose in
  order of energy, and one whose page is taken makes its next best move.
- A rule base starts empty. A guess becomes a rule, and so does a step that finds content by luck. In a full base it
  replaces the rule that has acted least in about the last 1,000 epochs.
- Bucket brigade: the matching rules that name the chosen cell pay 20% of their strength, and get 20% of the move's
  reward. Half of their mean payment goes to the rules of the move before.
- The genetic algorithm breeds up to 10% of the base's size. Parents are drawn by strength times recent use, and mate
  with rules for the same cell. Crossover is uniform, about one field mutates, and a child starts at half strength.
- To communicate, spiders form a random ring, and each copies the next one's fittest rules, up to 10% of the base.
"""
