"""Runs a match between two chat users from their button clicks, with no stream.

Generate the stubs as client.py says, then type clicks such as "Ada rock":

python examples/chat_bot.py localhost:50051
"""

import sys
import uuid

import grpc
from rps.v1.game_service_pb2_grpc import GameServiceStub
from rps.v1.rules_pb2 import OUTCOME_DRAW, OUTCOME_WIN, Throw
from rps.v1.stored_match_pb2 import CreateMatchRequest, MatchState, SubmitThrowRequest


class Game:
    def __init__(self, service: GameServiceStub, one: str, two: str) -> None:
        self.service = service
        # With the same request_id, a retry returns the same match.
        request = CreateMatchRequest(
            request_id=str(uuid.uuid4()),
            player_one_name=one,
            player_two_name=two,
            first_to=2,
        )
        created = service.CreateMatch(request)
        self.tokens = {one: created.seat_one_token, two: created.seat_two_token}
        self.round = 1
        self.over = False

    def click(self, user: str, throw: str) -> str:
        """Returns what to post. The round is named, so a double click is harmless."""
        request = SubmitThrowRequest(
            token=self.tokens[user], throw=f"THROW_{throw.upper()}", round=self.round
        )
        try:
            state: MatchState = self.service.SubmitThrow(request).state
        except grpc.RpcError as error:
            return f"{user}: {error.details()}"

        other = state.started.opponent_name
        lines = []
        for played in state.rounds:
            theirs = Throw.Name(played.theirs).removeprefix("THROW_").lower()
            lines.append(f"Round {played.number}: {user} {throw}, {other} {theirs}.")
            self.round = played.number + 1
        if state.HasField("finished"):
            self.over = True
            winner = user if state.finished.outcome == OUTCOME_WIN else other
            drawn = state.finished.outcome == OUTCOME_DRAW
            lines.append("It is a draw." if drawn else f"{winner} wins the match.")
        return " ".join(lines) or f"{user} has thrown."


def main() -> None:
    address = sys.argv[1] if len(sys.argv) > 1 else "localhost:50051"
    with grpc.insecure_channel(address) as channel:
        game = Game(GameServiceStub(channel), "Ada", "Bo")
        for line in sys.stdin:
            match line.split():
                case [("Ada" | "Bo") as user, ("rock" | "paper" | "scissors") as throw]:
                    print(game.click(user, throw))
                case _:
                    print('Type a click such as "Ada rock" or "Bo paper".')
            if game.over:
                break


if __name__ == "__main__":
    main()
