//! Proxies of the test's own, for a host that only they know.

use std::io::{Read, Write, copy};
use std::net::{Shutdown, TcpListener, TcpStream};

use usot_testing::server::Server;

use crate::editor::simulator;
use crate::run::{Background, Run, command};

const HOST: &str = "lab.invalid";

fn through(variables: &[(&str, String)], args: &[&str]) -> Run {
    let mut command = command(args);
    for name in ["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    Background::of(command.envs(variables.iter().cloned())).wait()
}

/// A SOCKS 5 proxy for which [`HOST`] is at `target`. With none, it refuses.
fn socks(target: Option<String>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("socks5h://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut request = [0; 7 + HOST.len()];
            client.read_exact(&mut request[..3]).unwrap();
            client.write_all(&[5, 0]).unwrap();
            client.read_exact(&mut request).unwrap();
            assert_eq!(&request[5..][..HOST.len()], HOST.as_bytes());
            client
                .write_all(&[5, if target.is_some() { 0 } else { 2 }, 0, 1, 0, 0, 0, 0, 0, 0])
                .unwrap();
            let Some(server) = target.as_ref().map(|it| TcpStream::connect(it).unwrap()) else {
                continue;
            };
            std::thread::scope(|scope| {
                scope.spawn(|| copy(&mut &client, &mut &server));
                let _ =
                    copy(&mut &server, &mut &client).and_then(|_| client.shutdown(Shutdown::Both));
            });
        }
    });
    url
}

#[test]
fn a_socks_proxy_is_taken_and_the_one_for_tls_is_not() {
    let (editor, for_tls) = (simulator(&[]), Server::start(|peer| peer.reply(403, "")));
    let variables = [
        ("ALL_PROXY", socks(Some(editor.url().replace("http://", "")))),
        ("HTTPS_PROXY", for_tls.url("http")),
    ];
    let state = through(&variables, &["editor", "state", "--editor", &format!("{HOST}:30010")]);
    assert_eq!((state.exits(0, "").text(), for_tls.requests().len()), ("stopped\n", 0));
}

#[test]
fn an_action_that_a_proxy_refuses_was_not_carried_out() {
    for proxy in [Server::start(|peer| peer.reply(403, "")).url("http"), socks(None)] {
        let run = through(
            &[("ALL_PROXY", proxy)],
            &["world", &format!("http://{HOST}:1"), "move", "quay"],
        );
        run.exits(2, "cannot reach the server").exits(2, "through the proxy");
    }
}

#[test]
fn loopback_takes_no_proxy() {
    let (editor, proxy) = (simulator(&[]), Server::start(|peer| peer.reply(403, "")));
    let state = through(
        &[("ALL_PROXY", proxy.url("http"))],
        &["editor", "state", "--editor", editor.url()],
    );
    assert_eq!((state.exits(0, "").text(), proxy.requests().len()), ("stopped\n", 0));
}

#[test]
fn a_proxy_that_needs_tls_is_refused() {
    let proxy = Server::start(|peer| peer.reply(403, ""));
    let run = through(
        &[("HTTPS_PROXY", proxy.url("https"))],
        &["world", &format!("http://{HOST}:1"), "move", "quay"],
    );
    run.exits(2, "needs TLS");
    assert!(proxy.requests().is_empty());
}

#[test]
fn a_token_leaves_this_machine_only_for_a_trusted_network() {
    let proxy = Server::start(|peer| peer.reply(403, ""));
    let variables = [("ALL_PROXY", proxy.url("http")), ("USOT_WORLD_TOKEN", "secret".into())];
    let url = format!("http://{HOST}:1");
    through(&variables, &["world", &url]).exits(2, "unencrypted, so it was not sent");
    assert!(proxy.requests().is_empty());
    through(&variables, &["world", &url, "--trusted-network"]).exits(2, "through the proxy");
}
