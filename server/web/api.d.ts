// The messages of proto/rps/v1 that the page uses, as connection/rpc.js reads them: enums are
// lower-case words, durations are milliseconds, and a field at its default is absent.

type Throw = "rock" | "paper" | "scissors" | "lizard" | "spock";
type Outcome = "win" | "loss" | "draw";
type Variant = "classic" | "lizard_spock";
type Score = { wins: number; losses: number; draws: number };
/** A game and its length: either a number of rounds, or the wins that end the match. */
type Terms = { variant?: Variant; rounds?: number; firstTo?: number };

type Waiting = { code?: string };
type Started = Terms & {
  matchId: string;
  playerName: string;
  opponentName: string;
  playerIsGuest?: boolean;
  opponentIsGuest?: boolean;
  watchCode?: string;
  roundsPlayed?: number;
  roundLimit: number;
  turnTime?: string;
};
type Commitment = { round: number; commitment: string };
type Round = {
  number: number;
  yours: Throw;
  theirs: Throw;
  outcome: Outcome;
  score: Score;
  salt?: string;
  yourSalt?: string;
  /** What a bot that learns expected of the player. It is absent if the bot threw at random. */
  forecast?: Throw;
};
type Presence = { opponentAway?: boolean; playerAway?: boolean };
type Finished = {
  outcome: Outcome;
  score: Score;
  reason: "completed" | "resigned" | "timed_out" | "abandoned";
  byOperator?: boolean;
};
/** One message of a match's stream. Exactly one field is set. */
type MatchMessage = {
  waiting?: Waiting;
  started?: Started;
  accepted?: Commitment;
  locked?: Commitment;
  round?: Round;
  finished?: Finished;
};
/** A match's state as a single call answers it, with the rounds after the one that was asked for. */
type Snapshot = Omit<MatchMessage, "round"> & {
  version?: number;
  rounds?: Round[];
  presence?: Presence;
  timeLeft?: number;
  rematchOffered?: boolean;
};

type Feature = "rooms" | "tournaments" | "heavy_bots" | "enumeration" | "self_play" | "signups";
type ServerInfo = {
  publicAddress?: string;
  invitationOnly?: boolean;
  loopbackOnly?: boolean;
  noDatabase?: boolean;
  botsAllowed?: boolean;
  turnedOff?: Feature[];
};
type Invitation = Terms & {
  kind: string;
  inviterName?: string;
  inviterIsGuest?: boolean;
  turnTime?: string;
  joinable?: boolean;
};
type BotInfo = { name: string; difficulty: "luck" | "easy" | "medium" | "hard" };

type Results = { wins?: string; losses?: string; draws?: string; longestWinStreak?: string };
type Stats = {
  name: string;
  rating?: { value: number };
  overall?: Results;
  throws?: { throw: Throw; rounds?: string }[];
  reactions?: Reaction[];
};
/** How often a player repeated or changed their throw after one outcome. */
type Reaction = { after: Outcome; repeated?: string; changed?: string };
type Participant = { name: string; kind: "account" | "guest" | "bot" | "deleted" };
type MatchSummary = Terms & {
  matchId: string;
  finishTime?: string;
  player: Participant;
  opponent: Participant;
  finished: Finished;
  ratingChange?: { before: number; after: number };
};
type RankedPlayer = { rank: string; name: string; rating: { value: number }; againstPeople?: Results };
type SelfPlayTotals = {
  seed: string;
  games?: string;
  playerOneWins?: string;
  playerTwoWins?: string;
  ties?: string;
  counts: string[];
  elapsed?: number;
};

type Format = "knockout" | "free_for_all";
type Decide = "first" | "last" | "all";
type Entrant = {
  name: string;
  place?: number;
  withdrawn?: boolean;
  removed?: boolean;
  away?: boolean;
  typedName?: string;
  points?: number;
  lastThrow?: Throw;
  /** Unlike the other numbers, it is present when it is 0, if the entrant played in the last round. */
  lastGain?: number;
  hasThrown?: boolean;
  inPlayOff?: boolean;
  byLot?: boolean;
};
type TournamentRound = { number: number; counts: number[]; noHandCount?: number; gains?: number[] };
type Pairing = {
  stage: number;
  playerOne?: string;
  playerTwo?: string;
  winner?: string;
  score?: Score;
  watchCode?: string;
  decision?: "played" | "bye" | "walkover" | "lot" | "timed_out";
  startsIn?: number;
};
type Tournament = Terms & {
  version: number;
  phase: "open" | "playing" | "finished";
  code: string;
  title?: string;
  turnTime: string;
  pause: string;
  madeUpNames?: boolean;
  stages?: number;
  entrants?: Entrant[];
  pairings?: Pairing[];
  toWatch?: Pairing;
  seatToken?: string;
  winner?: string;
  nextCode?: string;
  format: Format;
  decide?: Decide;
  unrated?: boolean;
  paused?: boolean;
  joinable?: boolean;
  entrantCount?: number;
  round?: number;
  timeLeft?: number;
  startsIn?: number;
  yourTurn?: boolean;
  thrownCount?: number;
  neededCount?: number;
  lastRound?: TournamentRound;
  loser?: string;
  playOffCount?: number;
  /** The page adds this: when the state arrived, as `Date.now()` counts. Its times run from then. */
  receivedAt: number;
};

/** The answer of each method that has one answer. */
type Answers = {
  CreateTournament: { code: string; hostToken: string };
  GetTournament: { state: Tournament };
  JoinTournament: unknown;
  LeaveTournament: unknown;
  SubmitTournamentThrow: unknown;
  StartTournament: unknown;
  PauseTournament: unknown;
  EndTournament: unknown;
  RemoveEntrant: unknown;
  MakeUpNames: unknown;
  GetServerInfo: ServerInfo;
  GetInvitation: Invitation;
  ListBots: { bots: BotInfo[] };
  GetMatch: { state: Snapshot };
  SubmitThrow: { state: Snapshot };
  ResignMatch: { state: Snapshot };
  SignUp: { name: string; playerToken: string };
  GetStats: Stats;
  ListHistory: { matches?: MatchSummary[]; nextPageToken?: string };
  GetReplay: { match: MatchSummary; rounds?: Round[]; nextPageToken?: string };
  GetLeaderboard: { players?: RankedPlayer[]; nextPageToken?: string };
};
/** One message of each method that answers with a stream. */
type StreamedAnswers = {
  TakeSeat: MatchMessage;
  WatchMatch: MatchMessage;
  RunSelfPlay: SelfPlayTotals;
  Enumerate: { total?: string; letters?: string };
};
