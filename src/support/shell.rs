//! Spells the commands that messages suggest.

use std::path::Path;

/// Spells a path so that this system's shell passes it on as one argument, which is no option.
pub fn word(path: &Path) -> String {
    let path = path.to_string_lossy();
    let here = if path.is_empty() || path.starts_with('-') { "./" } else { "" };
    let path = format!("{here}{path}");
    if cfg!(windows) {
        return windows_word(&path);
    }
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.quote(&path).expect("only a NUL can be refused").into_owned()
}

/// Double quotes suit both the command prompt and PowerShell. Only PowerShell, the usual one, can
/// be told that a `$` or a `%` is text.
fn windows_word(path: &str) -> String {
    if path.chars().all(|c| c.is_alphanumeric() || r"\/:._-".contains(c)) {
        return path.into();
    }
    let mut word = String::from('"');
    for c in path.chars() {
        if "$`\"“”„".contains(c) {
            word.push('`');
        }
        word.push(c);
    }
    // A backslash would escape the closing quote.
    word + if path.ends_with('\\') { ".\"" } else { "\"" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_shell_gets_back_the_folder_as_one_word_that_is_no_option() {
        for folder in ["tables", "Ann's $HOME `x` \\ \"é\"!", "~", "*", "a\nb", "-x", ""] {
            let script = format!("printf '<%s>' {}", word(Path::new(folder)));
            let echoed = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            let here = if matches!(folder, "-x" | "") { "./" } else { "" };
            assert_eq!(String::from_utf8_lossy(&echoed.stdout), format!("<{here}{folder}>"));
        }
    }

    #[test]
    fn windows_gets_double_quotes_only_where_it_needs_them() {
        for (path, spelt) in [
            (r"C:\Échecs\tables", r"C:\Échecs\tables"),
            (r"C:\My tables & more", r#""C:\My tables & more""#),
            (r"C:\My tables\", r#""C:\My tables\.""#),
            ("$(calc)`”", r#""`$(calc)```”""#),
        ] {
            assert_eq!(windows_word(path), spelt);
        }
    }
}
