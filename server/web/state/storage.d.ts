// What the page keeps in localStorage. Later versions must read it, so no field may change its name or meaning.

/** Each value is stored as JSON, under "rps." and its name. */
type Saved = {
  /** The name that a guest plays under. */
  name: string;
  /** The chosen game and length. With neither `rounds` nor `firstTo`, the length is automatic. */
  terms: Terms;
  /** The code of the language that was last chosen, or "" for the browser's. */
  language: string;
  sound: boolean;
  vibration: boolean;
  /** A private server's shared key. */
  key: string;
  account: Account;
  /** The recent seats, newest first. */
  seats: Seat[];
  /** The recent tournaments, most recently changed first. */
  tournaments: Participation[];
  progress: Progress;
  accountLadder: AccountLadder;
  /** Whether damaged progress was set aside, and the player has yet to be told. */
  progressLost: boolean;
};

/** An account with a token and no name is a sign-up that the server has not answered yet. */
type Account = { name: string; token: string };

/** The kind of match to ask for, as in the `Start` message. */
type SeatRequest = Terms & {
  bot?: { name: string };
  host?: object;
  quick?: object;
  join?: { code: string };
  rematch?: { token: string };
  turnTime?: string;
};

/** This browser's side of one match. */
type Seat = {
  /** Names the seat in the address bar. Unlike the token, it is no secret. */
  id: string;
  /** The secret that holds the seat. The page makes it, so that asking for the seat is safe to repeat. */
  token: string;
  start: SeatRequest;
  /** Whether the server has given the seat. From then on the page resumes it, and no longer sends `start`. */
  taken?: boolean;
  /** The opponent's name, once it is known. */
  opponent?: string;
  /** The invitation that led to this match, or to the match that this one is a rematch of. */
  code?: string;
  /** How many of the player's earlier rounds the bot was told. */
  remembered?: number;
  /** Whether there is nothing left to go back to. */
  over?: boolean;
  /** When the server first said that it does not know the token, as `Date.now()` counts, if it still does not. */
  unknownSince?: number;
  open?: OpenRound;
  /**
   * How the server broke the rules in this match, kept so that a reload does not clear the warning. It is the
   * key of a text or, as the first release stored it, an English sentence.
   */
  fault?: string;
  /** Whether the tournament's screen leads back to this seat, so that the home screen need not. */
  inTournament?: boolean;
};

/** What is known of the round being played. It is saved so that a throw and the audit outlive a reload. */
type OpenRound = {
  /** The round's number, from 1. */
  round: number;
  /** The throw that the player chose, whether or not the server has it yet. */
  mine?: Throw;
  /** Whether the opponent's commitment had arrived when the player chose. */
  threwSecond?: boolean;
  /** The server's commitment to the player's throw. */
  accepted?: string;
  /** The server's commitment to the opponent's throw. */
  locked?: string;
};

/** This browser's part in one tournament, as its host, an entrant, or both. */
type Participation = {
  code: string;
  hostToken?: string;
  /** It is saved before it is sent, so that a join whose answer is lost does not lose the place. */
  entrantToken?: string;
  /** Whether the server has answered the join. */
  joined?: boolean;
  /** A throw in a free-for-all that the server has not answered yet. */
  unsent?: { round: number; throw: Throw };
  /** When this entry was last saved, as `Date.now()` counts. */
  changed?: number;
};

/** Progress is one value, so that a round and the note that it has been counted are saved together. */
type Progress = {
  /** The latest rounds against bots that learn, for each game, in the letters of `Bot.history`. */
  rounds: Record<Variant, string>;
  /** The names of the bots that have been beaten. Each is worth a star, even if `stars` lacks it. */
  beaten: string[];
  /** The stars that were won with no account. */
  stars?: Stars;
  /** How many matches were won, lost and drawn. */
  matches: Score;
  /** How often the player made each throw. */
  throws: Partial<Record<Throw, number>>;
  /** The recent matches, most recently counted first. */
  counted: CountedMatch[];
};

/** The most stars that one match has won from each bot, by the bot's name. */
type Stars = Record<string, number>;

/** A copy of the stars in an account's recorded matches. */
type AccountLadder = {
  /** The account's name. The copy counts only while that account is signed in. */
  name: string;
  stars: Stars;
  /** The newest match that has been read from the server. Older ones need not be read again. */
  newestMatchId?: string;
};

/** How much of one match is already in the progress, so that seeing it again adds nothing twice. */
type CountedMatch = {
  matchId: string;
  /** The `id` of the seat that the match was played from. */
  seatId?: string;
  /** The number of the last round that was counted. */
  rounds: number;
  /** Whether the result was counted. */
  ended: boolean;
};
