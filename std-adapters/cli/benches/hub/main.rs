//! The rate and the age of what `usot relay` delivers, on loopback and pseudo-terminals. Linux only.
//! An argument picks the cases whose names contain it.

#[cfg(target_os = "linux")]
mod cases;
#[cfg(target_os = "linux")]
mod rig;
#[cfg(target_os = "linux")]
mod viewer;

fn main() {
    #[cfg(target_os = "linux")]
    for (name, case) in cases::ALL {
        let mut wanted = std::env::args().skip(1).filter(|word| !word.starts_with('-')).peekable();
        if wanted.peek().is_none() || wanted.any(|word| name.contains(&word)) {
            case();
        }
    }
}
