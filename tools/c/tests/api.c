/* Every call, with good and bad arguments.   api TABLES FOLDER_WITH_A_DAMAGED_KvK TABLES_WITH_DTW */
#include <antitb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPREAD(p)                                                                                  \
    (p).white, (p).black, (p).kings, (p).queens, (p).rooks, (p).bishops, (p).knights, (p).pawns,   \
        (p).rule50, (p).ep, (p).turn
#define CHECK(condition) check(condition, #condition, __LINE__)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(antitb_last_error(), words))

static const char KINGS[] = "8/8/8/8/8/3K4/8/4k3 w";

static void check(bool holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\nlast error: %s\n", line, condition, antitb_last_error());
        exit(1);
    }
}

static antitb_position fen(const char *text) {
    antitb_position position;
    CHECK(antitb_parse_fen(text, &position) == ANTITB_OK);
    return position;
}

static void the_clock_turns_a_win_into_a_cursed_win(const antitb_tablebase *tables) {
    antitb_position p = fen(KINGS);
    int32_t wdl, dtz;
    p.rule50 = 98;
    CHECK(antitb_probe_wdl(tables, SPREAD(p), &wdl) == ANTITB_OK && wdl == ANTITB_WIN);
    p.rule50 = 99;
    CHECK(antitb_probe_wdl(tables, SPREAD(p), &wdl) == ANTITB_OK && wdl == ANTITB_CURSED_WIN);
    CHECK(antitb_probe_dtz(tables, SPREAD(p), &wdl, &dtz) == ANTITB_OK);
    CHECK(wdl == ANTITB_CURSED_WIN && dtz == 2);
}

static void depths_come_from_their_optional_files(const antitb_tablebase *tables, const char *deep) {
    antitb_position p = fen("8/8/8/8/8/P7/8/7k b");
    antitb_tablebase *with_depths;
    int32_t dtw;
    FAILS(antitb_probe_dtw(tables, &p, &dtw), ANTITB_ERROR_MISSING, "--dtw");
    FAILS(antitb_probe_dtw(tables, NULL, &dtw), ANTITB_ERROR_ARGUMENT, "position");
    CHECK(antitb_open(deep, ANTITB_RULES_LICHESS, 0, &with_depths) == ANTITB_OK);
    CHECK(antitb_probe_dtw(with_depths, &p, &dtw) == ANTITB_OK && dtw == -45);
    antitb_close(with_depths);
}

static void en_passant_and_promotions_are_moves(const antitb_tablebase *tables) {
    antitb_root_move moves[ANTITB_MAX_MOVES];
    size_t count;
    antitb_position p = fen("8/8/8/8/Pp6/8/8/8 b - a3");
    CHECK(antitb_probe_root(tables, SPREAD(p), NULL, 0, moves, 1, &count) == ANTITB_OK);
    CHECK(count == 1 && moves[0].wdl == ANTITB_LOSS && !strcmp(moves[0].move.uci, "b4a3"));
    CHECK(moves[0].move.from == 25 && moves[0].move.to == 16);

    p = fen("8/P7/8/8/8/8/8/7k w");
    CHECK(antitb_probe_root(tables, SPREAD(p), NULL, 0, moves, 5, &count) == ANTITB_OK);
    CHECK(count == 5);
    for (size_t i = 0; i < count; i++) {
        CHECK(moves[i].move.uci[4] == " qrbnk"[moves[i].move.promotes]);
    }
    FAILS(antitb_probe_root(tables, SPREAD(p), NULL, 0, moves, 4, &count), ANTITB_ERROR_ARGUMENT,
          "5 moves");
    CHECK(count == 0);
}

static void a_third_occurrence_is_a_draw(const antitb_tablebase *tables) {
    antitb_root_move moves[ANTITB_MAX_MOVES];
    size_t count;
    const antitb_position p = fen(KINGS), offered = fen("8/8/8/8/8/8/3K4/4k3 b");
    const antitb_position history[] = {offered, offered};
    for (size_t length = 1; length <= 2; length++) {
        int32_t wdl = ANTITB_LOSS;
        CHECK(!antitb_probe_root(tables, SPREAD(p), history, length, moves, 8, &count));
        for (size_t i = 0; i < count; i++) {
            CHECK(moves[i].certain);
            wdl = strcmp(moves[i].move.uci, "d3d2") ? wdl : moves[i].wdl;
        }
        CHECK(wdl == (length == 1 ? ANTITB_WIN : ANTITB_DRAW));
    }
}

static void null_arguments_are_errors(const antitb_tablebase *tables) {
    const antitb_status bad = ANTITB_ERROR_ARGUMENT;
    antitb_position p = fen(KINGS);
    antitb_tablebase *other;
    antitb_proof *proof;
    antitb_root_move moves[8];
    size_t count;
    int32_t value;
    uint32_t largest;
    FAILS(antitb_open(NULL, 0, 0, &other), bad, "folder");
    CHECK(other == NULL);
    FAILS(antitb_open(".", 0, 0, NULL), bad, "tablebase");
    FAILS(antitb_open(".", 7, 0, &other), bad, "ANTITB_RULES");
    FAILS(antitb_scan(NULL, &largest), bad, "tablebase");
    FAILS(antitb_scan(tables, NULL), bad, "largest");
    FAILS(antitb_complete_men(NULL, &largest), bad, "tablebase");
    FAILS(antitb_complete_men(tables, NULL), bad, "men");
    FAILS(antitb_parse_fen(NULL, &p), bad, "fen");
    FAILS(antitb_parse_fen(KINGS, NULL), bad, "position");
    FAILS(antitb_probe_wdl(NULL, SPREAD(p), &value), bad, "tablebase");
    FAILS(antitb_probe_wdl(tables, SPREAD(p), NULL), bad, "wdl");
    FAILS(antitb_probe_dtz(NULL, SPREAD(p), &value, &value), bad, "tablebase");
    FAILS(antitb_probe_dtz(tables, SPREAD(p), NULL, &value), bad, "wdl");
    FAILS(antitb_probe_dtz(tables, SPREAD(p), &value, NULL), bad, "dtz");
    FAILS(antitb_probe_root(NULL, SPREAD(p), NULL, 0, moves, 8, &count), bad, "tablebase");
    FAILS(antitb_probe_root(tables, SPREAD(p), NULL, 2, moves, 8, &count), bad, "history");
    FAILS(antitb_probe_root(tables, SPREAD(p), NULL, 0, NULL, 8, &count), bad, "moves");
    FAILS(antitb_probe_root(tables, SPREAD(p), NULL, 0, moves, 8, NULL), bad, "count");
    FAILS(antitb_proof_open(NULL, 0, &proof), bad, "file");
    FAILS(antitb_proof_repertoire(0, NULL), bad, "proof");
    FAILS(antitb_proof_move(NULL, SPREAD(p), &moves[0].move), bad, "proof");
    antitb_close(NULL);
    antitb_proof_close(NULL);
}

static void impossible_positions_are_errors(const antitb_tablebase *tables) {
    const antitb_status bad = ANTITB_ERROR_POSITION;
    antitb_position p = fen(KINGS);
    int32_t wdl;
    p.ep = 64;
    FAILS(antitb_probe_wdl(tables, SPREAD(p), &wdl), bad, "ep is 64");
    p.ep = 0;
    p.queens = p.white;
    FAILS(antitb_probe_wdl(tables, SPREAD(p), &wdl), bad, "d3 holds two men");
    FAILS(antitb_probe_wdl(tables, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, true, &wdl), bad, "empty");
    FAILS(antitb_parse_fen("8/8 \xff", &p), bad, "8 ranks");
    p = fen("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w");
    FAILS(antitb_probe_wdl(tables, SPREAD(p), &wdl), ANTITB_ERROR_TOO_MANY_MEN, "32 men");
}

static void each_bad_file_has_its_own_code(const char *good, const char *damaged) {
    const antitb_position far = fen("K7/8/8/8/8/8/8/7k w"), rook = fen("8/1R6/8/8/8/8/8/7k w");
    antitb_tablebase *tables;
    antitb_proof *proof;
    int32_t wdl;
    FAILS(antitb_open("no such folder", 0, 0, &tables), ANTITB_ERROR_IO, "no such folder");
    FAILS(antitb_proof_open("no such file", 0, &proof), ANTITB_ERROR_PROOF, "no such file");
    CHECK(antitb_open(damaged, ANTITB_RULES_LICHESS, 0, &tables) == ANTITB_OK);
    FAILS(antitb_probe_wdl(tables, SPREAD(far), &wdl), ANTITB_ERROR_DAMAGED, "KvK.wdl");
    FAILS(antitb_probe_wdl(tables, SPREAD(rook), &wdl), ANTITB_ERROR_MISSING, "KvR");
    antitb_close(tables);
    CHECK(antitb_open(good, ANTITB_RULES_FICS, 1, &tables) == ANTITB_OK);
    FAILS(antitb_probe_wdl(tables, SPREAD(far), &wdl), ANTITB_ERROR_WRONG_RULES, "lichess");
    antitb_close(tables);
}

static void the_repertoire_answers_1_e3_d5(void) {
    antitb_position p = fen("rnbqkbnr/ppp1pppp/8/3p4/8/4P3/PPPP1PPP/RNBQKBNR w");
    antitb_proof *proof;
    antitb_move best;
    FAILS(antitb_proof_repertoire(ANTITB_RULES_FICS, &proof), ANTITB_ERROR_WRONG_RULES, "fics");
    CHECK(antitb_proof_repertoire(ANTITB_RULES_LICHESS, &proof) == ANTITB_OK);
    CHECK(antitb_proof_move(proof, SPREAD(p), &best) == ANTITB_OK && (p.white >> best.from & 1));
    p = fen(KINGS);
    p.rule50 = 99;
    FAILS(antitb_proof_move(proof, SPREAD(p), &best), ANTITB_ERROR_NOT_PROVED, "no winning move");
    antitb_proof_close(proof);
}

static void analysis_proves_or_estimates(const antitb_tablebase *tables) {
    const antitb_position lost = fen("rnbqkbnr/pppppppp/8/8/8/3P4/PPP1PPPP/RNBQKBNR b");
    const antitb_position open = fen("rnbqkbnr/p1pppppp/1p6/8/8/6P1/PPPPPP1P/RNBQKBNR w");
    const size_t memory = 1 << 20;
    const antitb_analysis *found;
    antitb_proof *proof;
    CHECK(antitb_proof_repertoire(ANTITB_RULES_LICHESS, &proof) == ANTITB_OK);
    CHECK(antitb_analyse(tables, proof, &lost, NULL, 0, 0, 0, memory, &found) == ANTITB_OK);
    CHECK(found->outcome == ANTITB_OUTCOME_BLACK && found->score == 0 && found->line_length > 20);
    CHECK(!strcmp(found->line[0].uci, found->moves[0].move.uci));
    antitb_analysis_free(found);
    antitb_proof_close(proof);
    CHECK(antitb_analyse(tables, NULL, &open, NULL, 0, 0, 2, memory, &found) == ANTITB_OK);
    CHECK(found->outcome == ANTITB_OUTCOME_UNKNOWN && found->plies == -1 && found->move_count == 21);
    CHECK(found->score > 0 && found->score < 1);
    antitb_analysis_free(found);
    FAILS(antitb_analyse(tables, NULL, &open, NULL, 0, -1, 0, 0, &found), ANTITB_ERROR_ARGUMENT,
          "seconds");
    CHECK(found == NULL);
    FAILS(antitb_analyse(tables, NULL, NULL, NULL, 0, 0, 0, 0, &found), ANTITB_ERROR_ARGUMENT,
          "position");
    antitb_analysis_free(NULL);
}

static void an_open_line_of_the_book_is_no_proof(const antitb_tablebase *tables) {
    const antitb_position p = fen("rnbqkbnr/p1pppppp/1p6/8/8/4P3/PPPP1PPP/RNBQKBNR w");
    const antitb_analysis *found;
    antitb_book *book;
    FAILS(antitb_book_open(NULL, ANTITB_RULES_FICS, &book), ANTITB_ERROR_WRONG_RULES, "lichess");
    CHECK(book == NULL && antitb_book_open(NULL, ANTITB_RULES_LICHESS, &book) == ANTITB_OK);
    CHECK(antitb_analyse_with_book(tables, NULL, book, &p, NULL, 0, 0, 1, 1 << 20, &found) == ANTITB_OK);
    CHECK(found->outcome == ANTITB_OUTCOME_UNKNOWN && found->is_book_move && !found->by_book);
    CHECK(!strcmp(found->moves[0].move.uci, "a2a4"));
    antitb_analysis_free(found);
    antitb_book_close(book);
}

static void a_best_line_tells_its_whole_length(const antitb_tablebase *tables) {
    const antitb_position p = fen(KINGS);
    antitb_move first;
    size_t length;
    CHECK(antitb_best_line(tables, &p, &first, 1, &length) == ANTITB_OK);
    CHECK(length == 2 && !strcmp(first.uci, "d3d2"));
    CHECK(antitb_best_line(tables, &p, NULL, 0, &length) == ANTITB_OK && length == 2);
    FAILS(antitb_best_line(tables, &p, NULL, 1, &length), ANTITB_ERROR_ARGUMENT, "moves");
}

static void whole_tables_are_counted_and_preloaded(const antitb_tablebase *tables) {
    antitb_stats stats;
    bool fits;
    CHECK(antitb_table_stats(tables, "KvR", &stats) == ANTITB_OK && stats.wdl_bytes > 0);
    CHECK(stats.white.win + stats.white.draw + stats.white.loss == 64 * 63);
    CHECK(antitb_preload(tables, "RvK", &fits) == ANTITB_OK && fits);
    FAILS(antitb_table_stats(tables, "KvX", &stats), ANTITB_ERROR_ARGUMENT, "X");
    FAILS(antitb_preload(tables, "KKKvKKK", &fits), ANTITB_ERROR_MISSING, "KKKvKKK");
}

int main(int argc, char **argv) {
    antitb_tablebase *tables;
    uint32_t largest, complete;
    CHECK(argc == 4 && !strcmp(antitb_last_error(), ""));
    CHECK(antitb_open(argv[1], ANTITB_RULES_LICHESS, 0, &tables) == ANTITB_OK);
    CHECK(antitb_scan(tables, &largest) == ANTITB_OK && largest >= 3);
    CHECK(antitb_complete_men(tables, &complete) == ANTITB_OK && complete >= 3 && complete <= largest);
    the_clock_turns_a_win_into_a_cursed_win(tables);
    depths_come_from_their_optional_files(tables, argv[3]);
    en_passant_and_promotions_are_moves(tables);
    a_third_occurrence_is_a_draw(tables);
    analysis_proves_or_estimates(tables);
    an_open_line_of_the_book_is_no_proof(tables);
    a_best_line_tells_its_whole_length(tables);
    whole_tables_are_counted_and_preloaded(tables);
    null_arguments_are_errors(tables);
    impossible_positions_are_errors(tables);
    antitb_close(tables);
    each_bad_file_has_its_own_code(argv[1], argv[2]);
    the_repertoire_answers_1_e3_d5();
    return 0;
}
