/* A program written against the C library of release 0.1.0. Never change it.
 *
 *   api FIXTURES EMPTY_FOLDER
 *
 * It has its own declarations, as a binary built against that release has, and so pins the ABI.
 * With -DWITH_HEADER it takes them from antitb.h, and so pins the names and types. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CONSTANTS(X)                                                                               \
    X(ANTITB_RULES_LICHESS, 0)                                                                     \
    X(ANTITB_RULES_FICS, 1)                                                                        \
    X(ANTITB_PROMOTES_NONE, 0)                                                                     \
    X(ANTITB_PROMOTES_QUEEN, 1)                                                                    \
    X(ANTITB_PROMOTES_ROOK, 2)                                                                     \
    X(ANTITB_PROMOTES_BISHOP, 3)                                                                   \
    X(ANTITB_PROMOTES_KNIGHT, 4)                                                                   \
    X(ANTITB_PROMOTES_KING, 5)                                                                     \
    X(ANTITB_LOSS, -2)                                                                             \
    X(ANTITB_BLESSED_LOSS, -1)                                                                     \
    X(ANTITB_DRAW, 0)                                                                              \
    X(ANTITB_CURSED_WIN, 1)                                                                        \
    X(ANTITB_WIN, 2)                                                                               \
    X(ANTITB_MAX_MOVES, 432)                                                                       \
    X(ANTITB_OK, 0)                                                                                \
    X(ANTITB_ERROR_ARGUMENT, 1)                                                                    \
    X(ANTITB_ERROR_POSITION, 2)                                                                    \
    X(ANTITB_ERROR_TOO_MANY_MEN, 3)                                                                \
    X(ANTITB_ERROR_MISSING, 4)                                                                     \
    X(ANTITB_ERROR_DAMAGED, 5)                                                                     \
    X(ANTITB_ERROR_NEWER_VERSION, 6)                                                               \
    X(ANTITB_ERROR_WRONG_RULES, 7)                                                                 \
    X(ANTITB_ERROR_IO, 8)                                                                          \
    X(ANTITB_ERROR_PROOF, 9)                                                                       \
    X(ANTITB_ERROR_NOT_PROVED, 10)                                                                 \
    X(ANTITB_ERROR_INTERNAL, 11)

#define POSITION                                                                                   \
    uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t,      \
        uint32_t, bool

#define FUNCTIONS(X)                                                                               \
    X(const char *, antitb_last_error, (void))                                                     \
    X(int32_t, antitb_parse_fen, (const char *, struct antitb_position *))                         \
    X(int32_t, antitb_open, (const char *, uint32_t, size_t, struct antitb_tablebase **))          \
    X(void, antitb_close, (struct antitb_tablebase *))                                             \
    X(int32_t, antitb_scan, (const struct antitb_tablebase *, uint32_t *))                         \
    X(int32_t, antitb_probe_wdl, (const struct antitb_tablebase *, POSITION, int32_t *))           \
    X(int32_t, antitb_probe_dtz, (const struct antitb_tablebase *, POSITION, int32_t *, int32_t *))\
    X(int32_t, antitb_probe_root,                                                                  \
      (const struct antitb_tablebase *, POSITION, const struct antitb_position *, size_t,          \
       struct antitb_root_move *, size_t, size_t *))                                               \
    X(int32_t, antitb_proof_open, (const char *, uint32_t, struct antitb_proof **))                \
    X(int32_t, antitb_proof_repertoire, (uint32_t, struct antitb_proof **))                        \
    X(void, antitb_proof_close, (struct antitb_proof *))                                           \
    X(int32_t, antitb_proof_move, (const struct antitb_proof *, POSITION, struct antitb_move *))

#ifdef WITH_HEADER
#include <antitb.h>

/* These fail to compile where the header has another value or type. */
#define CONSTANT(name, value) typedef char released_##name[(name) == (value) ? 1 : -1];
#define FUNCTION(result, name, parameters) result(*released_##name) parameters = name;
CONSTANTS(CONSTANT)
FUNCTIONS(FUNCTION)
#else
typedef int32_t antitb_status;
typedef struct antitb_tablebase antitb_tablebase;
typedef struct antitb_proof antitb_proof;

typedef struct antitb_position {
    uint64_t white, black, kings, queens, rooks, bishops, knights, pawns;
    uint32_t rule50, ep;
    bool turn;
} antitb_position;

typedef struct antitb_move {
    uint8_t from, to, promotes;
    char uci[6];
} antitb_move;

typedef struct antitb_root_move {
    int32_t wdl, dtz;
    bool certain;
    antitb_move move;
} antitb_root_move;

#define CONSTANT(name, value) name = value,
#define FUNCTION(result, name, parameters) result name parameters;
enum { CONSTANTS(CONSTANT) };
FUNCTIONS(FUNCTION)
#endif

#define SPREAD(p)                                                                                  \
    (p).white, (p).black, (p).kings, (p).queens, (p).rooks, (p).bishops, (p).knights, (p).pawns,   \
        (p).rule50, (p).ep, (p).turn
#define CHECK(condition) check(condition, #condition, __LINE__)

static const char KINGS[] = "8/8/8/8/8/3K4/8/4k3 w", ROOK[] = "8/8/8/3K4/8/8/8/5r2 b";
static const char *fixtures, *scratch;

static void check(bool holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\nlast error: %s\n", line, condition, antitb_last_error());
        exit(1);
    }
}

/* The result lasts until the next call. */
static const char *path(const char *folder, const char *name) {
    static char joined[4096];
    CHECK(snprintf(joined, sizeof joined, "%s/%s", folder, name) < (int)sizeof joined);
    return joined;
}

static antitb_position fen(const char *text) {
    antitb_position position;
    CHECK(antitb_parse_fen(text, &position) == ANTITB_OK);
    return position;
}

static void a_fen_fills_every_field(void) {
    antitb_position p = fen("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 7 9");
    CHECK(p.white == 0xffff && p.black == 0xffff000000000000);
    CHECK(p.kings == 0x1000000000000010 && p.queens == 0x0800000000000008);
    CHECK(p.rooks == 0x8100000000000081 && p.bishops == 0x2400000000000024);
    CHECK(p.knights == 0x4200000000000042 && p.pawns == 0x00ff00000000ff00);
    CHECK(p.rule50 == 7 && p.ep == 0 && p.turn);
    p = fen("8/8/8/8/Pp6/8/8/8 b - a3");
    CHECK(p.ep == 16 && !p.turn);
    CHECK(antitb_parse_fen("?", &p) == ANTITB_ERROR_POSITION && *antitb_last_error());
}

static void probes_are_exact_at_any_clock(const antitb_tablebase *tables) {
    static const struct {
        const char *fen;
        int32_t wdl, dtz;
    } cases[] = {
        {"8/8/8/3K4/8/8/8/5r2 b - - 68 90", ANTITB_WIN, 32},
        {"8/8/8/3K4/8/8/8/5r2 b - - 69 90", ANTITB_CURSED_WIN, 32},
        {"K7/8/8/8/8/8/8/7k w", ANTITB_DRAW, 0},
        {"R7/8/8/8/8/8/8/7k b - - 82 90", ANTITB_BLESSED_LOSS, -19},
        {"N7/8/8/8/8/8/8/7k b", ANTITB_WIN, 14},
        {"B7/8/8/8/8/8/8/7k w", ANTITB_LOSS, -1},
        {"8/8/8/8/Pp6/8/8/8 b - a3", ANTITB_LOSS, -1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const antitb_position p = fen(cases[i].fen);
        int32_t wdl = 9, both[2] = {9, 9};
        CHECK(antitb_probe_wdl(tables, SPREAD(p), &wdl) == ANTITB_OK && wdl == cases[i].wdl);
        CHECK(antitb_probe_dtz(tables, SPREAD(p), &both[0], &both[1]) == ANTITB_OK);
        CHECK(both[0] == cases[i].wdl && both[1] == cases[i].dtz);
    }
}

static void root_moves_come_best_first(const antitb_tablebase *tables) {
    const antitb_position p = fen("8/P7/8/8/8/8/8/7k w");
    antitb_root_move moves[ANTITB_MAX_MOVES];
    size_t count;
    CHECK(!antitb_probe_root(tables, SPREAD(p), NULL, 0, moves, ANTITB_MAX_MOVES, &count));
    CHECK(count == 5 && moves[0].wdl == ANTITB_WIN && moves[0].dtz == 1 && moves[0].certain);
    CHECK(!strcmp(moves[0].move.uci, "a7a8r") && moves[1].wdl == ANTITB_DRAW);
    for (size_t i = 0; i < count; i++) {
        const antitb_move move = moves[i].move;
        CHECK(move.from == 48 && move.to == 56 && move.promotes <= ANTITB_PROMOTES_KING);
        CHECK(move.uci[4] == " qrbnk"[move.promotes]);
    }
    CHECK(antitb_probe_root(tables, SPREAD(p), NULL, 0, moves, 4, &count) == ANTITB_ERROR_ARGUMENT);
    CHECK(count == 0);
}

static void a_third_occurrence_is_a_draw(const antitb_tablebase *tables) {
    const antitb_position p = fen(KINGS), offered = fen("8/8/8/8/8/8/3K4/4k3 b");
    const antitb_position history[] = {offered, offered};
    for (size_t length = 1; length <= 2; length++) {
        antitb_root_move moves[8];
        size_t count;
        int32_t wdl = ANTITB_LOSS;
        CHECK(!antitb_probe_root(tables, SPREAD(p), history, length, moves, 8, &count));
        for (size_t i = 0; i < count; i++) {
            CHECK(moves[i].move.promotes == ANTITB_PROMOTES_NONE);
            wdl = strcmp(moves[i].move.uci, "d3d2") ? wdl : moves[i].wdl;
        }
        CHECK(wdl == (length == 1 ? ANTITB_WIN : ANTITB_DRAW));
    }
}

static void bad_arguments_have_their_own_codes(const antitb_tablebase *tables) {
    antitb_position p = fen("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w");
    antitb_tablebase *other;
    int32_t wdl;
    CHECK(antitb_probe_wdl(tables, SPREAD(p), &wdl) == ANTITB_ERROR_TOO_MANY_MEN);
    p = fen(KINGS);
    CHECK(antitb_probe_wdl(NULL, SPREAD(p), &wdl) == ANTITB_ERROR_ARGUMENT);
    p.queens = p.kings;
    CHECK(antitb_probe_wdl(tables, SPREAD(p), &wdl) == ANTITB_ERROR_POSITION);
    CHECK(antitb_open(path(scratch, "absent"), 0, 0, &other) == ANTITB_ERROR_IO && !other);
    antitb_close(NULL);
    antitb_proof_close(NULL);
}

/* Probes a folder whose only table has these bytes, or that has none. */
static antitb_status probe_file(const char *bytes, size_t length, uint32_t rules) {
    const antitb_position p = fen(ROOK);
    antitb_tablebase *tables;
    int32_t wdl;
    if (bytes) {
        FILE *file = fopen(path(scratch, "KvR.wdl"), "wb");
        CHECK(file && fwrite(bytes, 1, length, file) == length && !fclose(file));
    }
    CHECK(antitb_open(scratch, rules, 1 << 20, &tables) == ANTITB_OK);
    const antitb_status status = antitb_probe_wdl(tables, SPREAD(p), &wdl);
    antitb_close(tables);
    remove(path(scratch, "KvR.wdl"));
    return status;
}

static void bad_tables_have_their_own_codes(void) {
    char bytes[1024];
    FILE *file = fopen(path(fixtures, "tables-v1/KvR.wdl"), "rb");
    CHECK(file != NULL);
    const size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    CHECK(probe_file(NULL, 0, ANTITB_RULES_LICHESS) == ANTITB_ERROR_MISSING);
    CHECK(probe_file(bytes, length, ANTITB_RULES_LICHESS) == ANTITB_OK);
    CHECK(probe_file(bytes, length, ANTITB_RULES_FICS) == ANTITB_ERROR_WRONG_RULES);
    CHECK(probe_file(bytes, 40, ANTITB_RULES_LICHESS) == ANTITB_ERROR_DAMAGED);
    memset(bytes + 6, 0xff, 2); /* the format's version */
    CHECK(probe_file(bytes, length, ANTITB_RULES_LICHESS) == ANTITB_ERROR_NEWER_VERSION);
}

static void proofs_give_winning_moves(void) {
    antitb_position p = fen("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b");
    antitb_proof *proof;
    antitb_move best;
    CHECK(antitb_proof_open(path(scratch, "absent"), 0, &proof) == ANTITB_ERROR_PROOF && !proof);
    const char *file = path(fixtures, "e4.proof");
    CHECK(antitb_proof_open(file, ANTITB_RULES_FICS, &proof) == ANTITB_ERROR_WRONG_RULES);
    CHECK(antitb_proof_open(file, ANTITB_RULES_LICHESS, &proof) == ANTITB_OK);
    CHECK(antitb_proof_move(proof, SPREAD(p), &best) == ANTITB_OK && !strcmp(best.uci, "b7b5"));
    CHECK(best.from == 49 && best.to == 33 && best.promotes == ANTITB_PROMOTES_NONE);
    p = fen("rnbqkbnr/p1pppppp/8/1p6/4P3/8/PPPP1PPP/RNBQKBNR w");
    CHECK(antitb_proof_move(proof, SPREAD(p), &best) == ANTITB_ERROR_NOT_PROVED);
    antitb_proof_close(proof);

    p = fen("rnbqkbnr/ppp1pppp/8/3p4/8/4P3/PPPP1PPP/RNBQKBNR w");
    CHECK(antitb_proof_repertoire(ANTITB_RULES_LICHESS, &proof) == ANTITB_OK);
    CHECK(antitb_proof_move(proof, SPREAD(p), &best) == ANTITB_OK && (p.white >> best.from & 1));
    antitb_proof_close(proof);
}

int main(int argc, char **argv) {
    antitb_tablebase *tables;
    uint32_t largest;
    CHECK(argc == 3);
    fixtures = argv[1];
    scratch = argv[2];
    CHECK(antitb_open(path(fixtures, "tables-v1"), ANTITB_RULES_LICHESS, 0, &tables) == ANTITB_OK);
    CHECK(antitb_scan(tables, &largest) == ANTITB_OK && largest >= 5);
    a_fen_fills_every_field();
    probes_are_exact_at_any_clock(tables);
    root_moves_come_best_first(tables);
    a_third_occurrence_is_a_draw(tables);
    bad_arguments_have_their_own_codes(tables);
    antitb_close(tables);
    bad_tables_have_their_own_codes();
    proofs_give_winning_moves();
    return 0;
}
