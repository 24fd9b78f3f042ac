//! The known digests of tables' values.

use crate::{Material, Rules};

fn list(rules: Rules) -> impl Iterator<Item = (&'static str, &'static str)> {
    let text = match rules {
        Rules::Lichess => include_str!("../../tables/digests-lichess.tsv"),
        Rules::Fics => include_str!("../../tables/digests-fics.tsv"),
    };
    text.lines().skip(1).map(|row| row.split_once('\t').unwrap_or((row, "")))
}

pub(super) fn known(rules: Rules, table: Material) -> Option<u64> {
    let name = table.to_string();
    let (_, digest) = list(rules).find(|&(material, _)| material == name)?;
    u64::from_str_radix(digest, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_digest_is_found_under_its_table() {
        for rules in [Rules::Lichess, Rules::Fics] {
            for (name, digest) in list(rules) {
                let found = known(rules, name.parse::<Material>().unwrap().table());
                assert_eq!(found.map(|found| format!("{found:016x}")).as_deref(), Some(digest));
            }
        }
    }
}
