// The "Big numbers" screen, which offers the service's two jobs besides matches.

import { offers } from "../connection/rpc.js";
import { t } from "../view/language.js";
import { page } from "../view/parts.js";
import { selfPlayCard } from "./self-play.js";
import { sequencesCard } from "./sequences.js";

/** @import { Screen } from "./navigation.js" */

/** @type {Screen} */
export async function numbersScreen({ show, signal, server }) {
  const selfPlay = offers(server, "self_play") && selfPlayCard(signal);
  const sequences = offers(server, "enumeration") && sequencesCard(signal);
  show(page(t("numbers.title"), selfPlay, sequences));
}
