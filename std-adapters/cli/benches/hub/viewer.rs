//! A client of `foxglove://` that subscribes to every topic.

use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::rig::connect;

/// Each point of a cloud has three `f64` and a colour, and the points end its message.
const POINT_LEN: usize = 28;

pub(crate) struct Viewer {
    socket: WebSocket<TcpStream>,
    /// The subscription to `/actors`, which is the last message of each sample.
    points: Option<u64>,
}

impl Viewer {
    pub(crate) fn join(address: &str) -> Self {
        let request = ClientRequestBuilder::new(format!("ws://{address}").parse().unwrap());
        let request = request.with_sub_protocol("foxglove.sdk.v1");
        Self {
            socket: tungstenite::client(request, connect(address, None)).unwrap().0,
            points: None,
        }
    }

    /// Reads a message, and gives the last actor's x in centimetres if it has that.
    pub(crate) fn next_x(&mut self) -> Option<f64> {
        let text = match self.socket.read().unwrap() {
            Message::Binary(bytes) => {
                let subscription = u32::from_le_bytes(*bytes[1..].first_chunk()?);
                let metres = f64::from_le_bytes(*bytes.last_chunk::<POINT_LEN>()?.first_chunk()?);
                return (self.points == Some(subscription.into())).then_some(100.0 * metres);
            }
            message => message.into_text().unwrap(),
        };
        for channel in serde_json::from_str::<Value>(&text).unwrap()["channels"].as_array()? {
            let wanted = [json!({"id": channel["id"], "channelId": channel["id"]})];
            let request = json!({"op": "subscribe", "subscriptions": wanted});
            self.socket.send(request.to_string().into()).unwrap();
            self.points =
                self.points.or(channel["id"].as_u64().filter(|_| channel["topic"] == "/actors"));
        }
        None
    }
}
