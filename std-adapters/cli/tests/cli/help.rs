use crate::run::usot;

fn section<'a>(help: &'a str, title: &str) -> Vec<&'a str> {
    let lines = help.lines().skip_while(|line| *line != title).skip(1);
    lines.take_while(|line| !line.is_empty()).map(str::trim).collect()
}

#[test]
fn every_commands_help_has_an_example_whose_flags_it_lists() {
    let help = usot(&["--help"], b"");
    let commands = section(help.text(), "Commands:");
    assert!(commands.len() > 15);
    for name in commands.iter().filter_map(|line| line.split(' ').next()).filter(|it| *it != "help")
    {
        let examples = usot(&[name, "--help"], b"");
        let examples = section(examples.text(), "Examples:");
        assert!(!examples.is_empty(), "{name}");
        for example in examples {
            // A word that the command does not take is refused before the help is reached.
            let words: Vec<_> = example.split(' ').skip(1).chain(["--help"]).collect();
            usot(&words, b"").exits(0, "");
        }
    }
}
