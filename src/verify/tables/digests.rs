//! The known digests of tables' values.

use antitb_rules::{Material, Rules};

/// For each rule set, a row of headings and then rows of a table and its digest, with a tab between.
#[derive(Clone, Copy, Default)]
pub struct Digests<'a> {
    pub lichess: &'a str,
    pub fics: &'a str,
}

impl Digests<'_> {
    pub(super) fn known(self, rules: Rules, table: Material) -> Option<u64> {
        let (list, start) =
            (if rules == Rules::Fics { self.fics } else { self.lichess }, format!("{table}\t"));
        u64::from_str_radix(list.lines().find_map(|row| row.strip_prefix(&start))?, 16).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_digest_is_found_under_its_table() {
        let lichess = include_str!("../../../tables/digests-lichess.tsv");
        let digests = Digests { lichess, fics: include_str!("../../../tables/digests-fics.tsv") };
        for (rules, list) in [(Rules::Lichess, digests.lichess), (Rules::Fics, digests.fics)] {
            for (name, digest) in list.lines().skip(1).map(|row| row.split_once('\t').unwrap()) {
                let found = digests.known(rules, name.parse::<Material>().unwrap().table());
                assert_eq!(found.map(|found| format!("{found:016x}")).as_deref(), Some(digest));
            }
        }
    }
}
