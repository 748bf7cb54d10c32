// A Web Worker. Its first message is the job; each later one is a text, answered with the sentences that match.

import { Language } from "./language.js";
import { Matcher } from "./matcher.js";

let matcher;

onmessage = ({ data }) => {
  if (matcher) postMessage(matcher.matching(data));
  else matcher = new Matcher(data.rules, new Language(data.language));
};
