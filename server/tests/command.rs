//! Tests of the `rps-server` binary: its environment variables and its log.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
};

use rps_core::Throw;
use rps_proto::v1::{PlayMatchRequest, game_service_client::GameServiceClient};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The command for a server on a free port, with every variable but the shared key's set to be
/// empty.
fn server_command(data_folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rps-server"));
    // Each line of the list is a flag and its variable.
    for line in include_str!("flags.txt").lines() {
        if let Some(variable) = line.split(' ').nth(1) {
            command.env(variable, "");
        }
    }
    command
        .env("RPS_DATA_DIR", data_folder.path())
        .env_remove("RPS_SHARED_KEY")
        .env_remove("RPS_SHARED_KEY_FILE")
        .args(["--listen", "127.0.0.1:0"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// A server's process that logs in JSON. It is killed when this is dropped.
struct Server {
    process: Child,
    address: String,
    _data_folder: TempDir,
}

impl Server {
    fn start() -> Self {
        let data_folder = tempfile::tempdir().unwrap();
        let mut command = server_command(&data_folder);
        let mut process = command.args(["--log-format", "json"]).spawn().unwrap();
        let mut first_line = String::new();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        stdout.read_line(&mut first_line).unwrap();
        let address = first_line.trim_end().strip_prefix("listening on ").unwrap();
        Self {
            process,
            address: address.to_owned(),
            _data_folder: data_folder,
        }
    }

    /// Calls an RPC with JSON over HTTP, and returns the response's body.
    fn call(&self, rpc: &str, request: Value) -> Value {
        self.call_with_headers(rpc, &[], request)
    }

    fn call_with_headers(&self, rpc: &str, headers: &[(&str, &str)], request: Value) -> Value {
        let body = request.to_string();
        let mut head = format!("POST /rps.v1.GameService/{rpc} HTTP/1.0\r\n");
        for (name, value) in headers {
            head += &format!("{name}: {value}\r\n");
        }
        head += "content-type: application/json\r\n";
        head += &format!("content-length: {}\r\n", body.len());

        let mut socket = TcpStream::connect(&self.address).unwrap();
        write!(socket, "{head}\r\n{body}").unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        let (_head, body) = response.split_once("\r\n\r\n").unwrap();
        serde_json::from_str(body).unwrap()
    }

    /// Waits until `count` calls have been logged as ended, and returns their lines.
    fn ended_calls(&mut self, count: usize) -> Vec<Value> {
        let log = BufReader::new(self.process.stderr.take().unwrap());
        let calls: Vec<Value> = log
            .lines()
            .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap())
            .filter(|line| line["message"] == "ended")
            .take(count)
            .collect();
        assert_eq!(calls.len(), count);
        calls
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// The keys of a JSON object, in alphabetical order with spaces between them.
fn keys_of(object: &Value) -> String {
    let mut keys: Vec<&str> = object
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    keys.sort();
    keys.join(" ")
}

#[test]
fn an_empty_shared_key_is_refused() {
    for variable in ["RPS_SHARED_KEY", "RPS_SHARED_KEY_FILE"] {
        let data_folder = tempfile::tempdir().unwrap();
        let mut command = server_command(&data_folder);
        let output = command.env(variable, "").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("--shared-key"));
    }
}

#[test]
fn any_other_empty_variable_is_unset_and_each_calls_log_line_names_its_match() {
    let mut server = Server::start();
    let created = server.call("CreateMatch", json!({}));
    let token = &created["seatOneToken"];
    server.call(
        "SubmitThrow",
        json!({"token": token, "throw": "THROW_ROCK"}),
    );
    server.call("GetMatch", json!({"watchCode": created["watchCode"]}));
    server.call("ResignMatch", json!({"token": token}));
    server.call("GetReplay", json!({"matchId": created["matchId"]}));

    for line in server.ended_calls(5) {
        // These keys have been released, so programs that read the log may rely on them.
        assert_eq!(
            keys_of(&line),
            "code level message seconds span target timestamp"
        );
        assert_eq!(keys_of(&line["span"]), "caller match_id method name");
        assert_eq!(line["span"]["match_id"], created["matchId"]);
        assert_eq!(line["target"], "rps_server::transport::call");
    }
}

/// Makes a `PlayMatch` call that fails in the trailers of its stream, by throwing before the start.
async fn fail_in_trailers(address: &str, headers: &[(&'static str, &str)]) {
    let throw = PlayMatchRequest::play(Throw::Rock, 1);
    let mut request = tonic::Request::new(tokio_stream::once(throw));
    for &(name, value) in headers {
        request.metadata_mut().insert(name, value.parse().unwrap());
    }
    let url = format!("http://{address}");
    let mut client = GameServiceClient::connect(url).await.unwrap();
    let mut stream = client.play_match(request).await.unwrap().into_inner();
    stream.message().await.unwrap_err();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_calls_log_line_has_its_reason_and_the_callers_ids() {
    const REQUEST_ID: &str = r#"a "b" c=d"#;
    const TRACE_ID: &str = "00112233445566778899aabbccddeeff";
    let traceparent = format!("00-{TRACE_ID}-0123456789abcdef-01");
    let ids = [("x-request-id", REQUEST_ID), ("traceparent", &traceparent)];
    let ids_from_another_site = [ids[0], ids[1], ("origin", "https://other.example")];

    let mut server = Server::start();
    server.call_with_headers("ListBots", &ids, json!({}));
    server.call_with_headers("GetInvitation", &ids, json!({"code": "K7QM2X"}));
    server.call_with_headers("Enumerate", &ids, json!({}));
    server.call_with_headers("GetStats", &ids_from_another_site, json!({}));
    fail_in_trailers(&server.address, &ids).await;

    let calls = server.ended_calls(5);
    for (method, reason) in [
        ("ListBots", None),
        ("GetInvitation", Some("UNKNOWN_CODE")),
        ("Enumerate", Some("MALFORMED_REQUEST")),
        ("GetStats", Some("ORIGIN_NOT_ALLOWED")),
        ("PlayMatch", Some("START_REQUIRED")),
    ] {
        let line = calls.iter().find(|line| line["span"]["method"] == method);
        let line = line.expect(method);
        assert_eq!(line["reason"].as_str(), reason, "{line}");
        assert_eq!(line["span"]["request_id"], REQUEST_ID, "{line}");
        assert_eq!(line["span"]["trace_id"], TRACE_ID, "{line}");
    }
}

#[test]
fn a_bound_that_is_reached_again_and_again_is_logged_once_with_its_flag() {
    let mut server = Server::start();
    for _ in 0..125 {
        server.call("GetInvitation", json!({ "code": "222222" }));
    }
    server.call("ListBots", json!({}));

    let log = BufReader::new(server.process.stderr.take().unwrap());
    let flags: Vec<Value> = log
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.contains("ListBots"))
        .filter(|line| line.contains("a bound was reached"))
        .map(|line| serde_json::from_str::<Value>(&line).unwrap()["flag"].take())
        .collect();
    assert_eq!(flags, ["--max-wrong-codes"]);
}
