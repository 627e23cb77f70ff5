//! The examples that end each command's help.

use clap::Command;

const EXAMPLES: &str = "\
usot demo --seconds 5
usot watch --editor http://127.0.0.1:30001
usot watch udp-listen://:7400 --actor head --rate 30 --delay 70
usot editor doctor
usot editor actors crane
usot editor state --json
usot editor play --wait
usot editor simulate --wait
usot editor pause
usot editor resume
usot editor stop --wait
usot editor focus Crane --front
usot relay --actor Crane -o serial:COM3
usot relay -o tcp-listen://:7000 -o udp://127.0.0.1:7400 --record run.mcap --watch
usot relay udp-listen://:7400 --actor head --as freed -o udp://127.0.0.1:40000
usot relay -o foxglove://:8765
usot record --seconds 60 -o run.mcap
usot replay run.mcap --actor Crane --loop -o serial:COM3
usot export run.mcap --actor Crane -o crane.csv
usot info run.mcap
usot record run.mcap --from 10 --to 20 --actor Crane -o cut.mcap
usot import groundtruth.txt --name drone -o flight.mcap
usot keygen -o rig.key
usot keygen --key rig.key --print c
usot sim --actors 200 --spawns 2 --call-ms 33 --quirk world-partition
usot check observation reply.json
usot dump run.mcap --json
usot encode packets.jsonl -o walk.usot
usot pack walk.usot --tolerance 0.1,0.1 -o walk.link
usot unpack walk.link -o walk.usot
usot state walk.link --json
usot scene map.scene --json
usot feed ws://127.0.0.1:7400/feed --seconds 10 -o run.flyfeed
usot world http://127.0.0.1:18790 --follow
usot completions bash";

/// Gives each of its commands, at any depth, the examples that begin with it.
pub(crate) fn with_examples(command: Command, path: &str) -> Command {
    command.mut_subcommands(|command| {
        let path = format!("{path} {}", command.get_name());
        let is_its_own = |line: &&str| format!("{line} ").starts_with(&format!("{path} "));
        let command = match Vec::from_iter(EXAMPLES.lines().filter(is_its_own))[..] {
            [] => command,
            ref lines => command.after_help(format!("Examples:\n  {}", lines.join("\n  "))),
        };
        with_examples(command, &path)
    })
}
