"""Lichess's own Python client, unchanged, against the server at $ANTITB_URL."""

import os
import unittest

import berserk


class BerserkTest(unittest.TestCase):
    def setUp(self):
        session = berserk.TokenSession("a-token")
        session.trust_env = False  # No proxy.
        url = os.environ["ANTITB_URL"]
        self.tablebase = berserk.Client(session, tablebase_url=url).tablebase

    def test_it_reads_a_win_and_its_best_move(self):
        answer = self.tablebase.antichess("5B2/8/1N6/8/8/8/8/1K1k4 w - - 0 1")
        self.assertEqual((answer["category"], answer["dtz"]), ("win", 100))
        best = answer["moves"][0]
        self.assertEqual((best["san"], best["category"]), ("Ka2", "loss"))

    def test_it_raises_its_own_error_for_a_bad_fen(self):
        with self.assertRaises(berserk.exceptions.ResponseError) as raised:
            self.tablebase.antichess("nonsense")
        self.assertEqual(raised.exception.status_code, 400)


if __name__ == "__main__":
    unittest.main()
