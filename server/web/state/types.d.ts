// The types that the modules of state/ share with the rest of the page. The stored ones are in storage.d.ts.

/** All that this page knows of one match. `apply` in match.js makes each state from the one before. */
type MatchState = {
  /** Set once the server has said that the other seat is still empty. */
  waiting?: Waiting;
  /** Set once the match has begun. */
  started?: Started;
  /** The latest finished rounds, oldest first. */
  rounds: PlayedRound[];
  score: Score;
  forecasts: Forecasts;
  open: OpenRound;
  /** Rounds up to this number were over before the page connected, so it saw no commitments for them. */
  replayedUntil: number;
  status: MatchStatus;
  /** Whether the connection is lost, and being tried again. */
  offline?: boolean;
  /** Set once the match has ended. */
  finished?: Finished;
  /** The key of the text that says how the server broke the rules. Once it is set, no event changes the state. */
  fault?: string;
};

type PlayedRound = Round & {
  /** Whether the opponent's commitment arrived before the player's throw left, which rules out peeking. */
  proven?: boolean;
};

/** In how many of all the rounds so far a bot had a forecast of the player's throw, and in how many it was right. */
type Forecasts = { made: number; right: number };

/** The facts about a match that only GetMatch tells, and that no rule depends on. */
type MatchStatus = Presence & {
  /** When the turn's time runs out, as `Date.now()` counts. */
  deadline?: number;
  rematchOffered?: boolean;
};

/** One message from the server, or one thing that happened in the page. An event says only one thing. */
type MatchEvent = MatchMessage & {
  /** The player has chosen this throw for the open round. */
  threw?: Throw;
  status?: MatchStatus;
  offline?: boolean;
  /** Goes with `started`: how many rounds the page knew to be played when it sent its request. */
  roundsSeen?: number;
};

/** One bot's place on the ladder. */
type Rung = {
  name: string;
  /** The shortest match that counts as beating the bot: one long enough for skill to show. */
  rounds: number;
  /** Whether the bot learns from the player's earlier rounds. */
  learns?: boolean;
  /** Whether it is one of the server's heavy bots, which can be turned off. */
  heavy?: boolean;
};

/** A habit that shows in a player's rounds. `cue` and `reply` together name the text that tells it. */
type FoundHabit = {
  cue: string;
  reply: string;
  /** The throw that the cue is about, if any. */
  earlierThrow?: Throw;
  /** The throw that the reply is about, if any. */
  thrown?: Throw;
  /** The length of the cycle, if the reply is one. */
  rounds?: number;
  /** How often the reply followed the cue, how often the cue held, and how often chance would give the reply. */
  count: number;
  total: number;
  expected: number;
};
