use antitb_generate::Generator;
use antitb_generate::testing::write_with_one_wrong_value;

use super::*;

#[test]
fn one_wrong_value_under_valid_checksums_is_caught() {
    for (name, dtz) in [("KRvN", false), ("KRvN", true), ("KvP", false), ("KvP", true)] {
        let (folder, material) = (tempfile::tempdir().unwrap(), name.parse().unwrap());
        let (folder, rules) = (folder.path(), Rules::Lichess);
        Generator::new(folder, rules).plan(&[material]).unwrap().run(|_| {}).unwrap();
        let verifier = Verifier {
            folder,
            rules,
            digests: Digests::default(),
            sample: None,
            syzygy: None,
            memory: 1 << 30,
        };
        assert_eq!(verifier.table(material).unwrap().faults, [""; 0]);

        write_with_one_wrong_value(folder, rules, material, dtz);
        Tablebase::open(folder, rules).check_files(material).unwrap();
        let report = verifier.table(material).unwrap();
        assert!(report.mismatches > 0 && report.faults[0].contains("its moves give"), "{report:?}");
    }
}
