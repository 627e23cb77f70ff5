use crate::run::{Background, command, usot};

#[test]
fn every_shell_is_told_of_nested_commands_and_their_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let run = usot(&["completions", shell], b"").exits(0, "");
        assert!(run.text().contains("quest-accept") && run.text().contains("tolerance"), "{shell}");
    }
    usot(&["completions", "dos"], b"").exits(2, "bash");
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_command_a_flag_and_a_value() {
    let script = usot(&["completions", "bash"], b"").exits(0, "").stdout;
    let ask = br#"
        ask() {
            COMP_WORDS=(usot "$@") COMP_CWORD=$#
            _usot usot "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[*]}"
        }
        ask unp; ask pack --tol; ask dump --format li
    "#;
    let mut bash = assert_cmd::Command::new("bash");
    bash.write_stdin([&script[..], ask].concat()).assert().stdout("unpack\n--tolerance\nlink\n");
}

#[test]
fn a_closed_output_is_a_quiet_end() {
    let (_, closed) = std::io::pipe().unwrap();
    let run = Background::of(command(&["completions", "zsh"]).stdout(closed)).wait();
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}
