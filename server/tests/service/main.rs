//! Tests of the service through its generated client: over real sockets, or in this process on a
//! paused clock. They are one test binary, so that the server is linked only once.

/// Makes two tests of each of the named async functions. In `over_grpc` the harness's clients speak
/// gRPC, and in `over_connect` the same clients speak Connect.
macro_rules! over_both {
    ($($test:ident)*) => {
        mod over_grpc {$(
            #[tokio::test]
            async fn $test() {
                super::$test().await;
            }
        )*}
        mod over_connect {$(
            #[tokio::test]
            async fn $test() {
                crate::connect_client::IN_USE.scope((), super::$test()).await;
            }
        )*}
    };
}

mod access;
mod admin;
mod bounds;
mod clocks;
mod connect_client;
mod enumerate;
mod forecasts;
mod formats;
mod harness;
mod history;
mod http;
mod isolation;
mod lifecycle;
mod making_room;
mod page;
mod people;
mod play_bot;
mod records;
mod self_play;
mod slow_callers;
mod take_seat;
mod tournaments;
mod visitors;
mod without_stream;
