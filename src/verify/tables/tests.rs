use antitb_generate::Generator;
use antitb_generate::testing::write_with_one_wrong_value;
use antitb_tables::format::Kind;

use super::*;

#[test]
fn one_wrong_value_under_valid_checksums_is_caught() {
    for (name, kind) in
        ["KRvN", "KvP"].into_iter().flat_map(|name| Kind::ALL.map(|kind| (name, kind)))
    {
        let (folder, material) = (tempfile::tempdir().unwrap(), name.parse().unwrap());
        let (folder, rules) = (folder.path(), Rules::Lichess);
        Generator::new(folder, rules)
            .dtw(kind == Kind::Dtw)
            .plan(&[material])
            .unwrap()
            .run(|_| {})
            .unwrap();
        let verifier = Verifier {
            folder,
            rules,
            digests: Digests::default(),
            sample: None,
            syzygy: None,
            memory: 1 << 30,
        };
        assert_eq!(verifier.table(material).unwrap().faults, [""; 0]);

        write_with_one_wrong_value(folder, rules, material, kind);
        Tablebase::open(folder, rules).check_files(material).unwrap();
        let report = verifier.table(material).unwrap();
        assert!(report.mismatches > 0 && report.faults[0].contains("its moves give"), "{report:?}");
    }
}
