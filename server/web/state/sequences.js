// Positions in the list of all sequences of throws. A sequence is its position written as a number whose digits
// are the throws' letters, so in the classic game "rrr" is 0 and "rrp" is 1.

/** Digits alone, or in groups as languages write them: 1,000 or 1.000 or 1 000 or 1,00,000. */
const WHOLE_NUMBER = /^(\d+|\d{1,3}([,.\s'’_٬]\d{2,3})*[,.\s'’_٬]\d{3})$/;
const ARABIC_DIGITS = "٠١٢٣٤٥٦٧٨٩";

/**
 * Reads a place in the list, typed as a number from 1 or as a sequence.
 * @param {string} typed
 * @param {number} rounds The length of each sequence.
 * @param {string} letters The letters of the game's throws, in order.
 * @returns {bigint | undefined} The position, counted from 0, if the list has it.
 */
export function readPosition(typed, rounds, letters) {
  const inLatinDigits = typed.replace(/[٠-٩]/g, (digit) => String(ARABIC_DIGITS.indexOf(digit)));
  const text = inLatinDigits.normalize("NFKC").trim().toLowerCase();
  const base = BigInt(letters.length);
  if (WHOLE_NUMBER.test(text)) {
    const place = BigInt(text.replace(/\D/g, ""));
    const total = base ** BigInt(rounds);
    return place >= 1n && place <= total ? place - 1n : undefined;
  }

  const sequence = [...text.replace(/[\s,]/g, "")];
  if (sequence.length !== rounds || !sequence.every((letter) => letters.includes(letter))) {
    return undefined;
  }
  let position = 0n;
  for (const letter of sequence) {
    position = position * base + BigInt(letters.indexOf(letter));
  }
  return position;
}

/**
 * @param {bigint} position Counted from 0.
 * @param {number} rounds The length of each sequence.
 * @param {string} letters The letters of the game's throws, in order.
 * @returns {string}
 */
export function sequenceAt(position, rounds, letters) {
  const digits = position.toString(letters.length).padStart(rounds, "0");
  return digits.replace(/\d/g, (digit) => letters[Number(digit)]);
}
