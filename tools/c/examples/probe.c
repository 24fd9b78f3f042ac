/* Prints a position's value and best move.
 *   cc probe.c $(pkg-config --cflags --libs antitb) -o probe && ./probe tables "FEN" */
#include <antitb.h>
#include <stdio.h>

int main(int argc, char **argv) {
    antitb_tablebase *tables = NULL;
    antitb_position p;
    antitb_root_move moves[ANTITB_MAX_MOVES];
    size_t count;
    int32_t wdl, dtz;

    if (argc != 3) {
        fprintf(stderr, "usage: probe TABLES FEN\n");
        return 2;
    }
    if (antitb_open(argv[1], ANTITB_RULES_LICHESS, 0, &tables) || antitb_parse_fen(argv[2], &p) ||
        antitb_probe_dtz(tables, p.white, p.black, p.kings, p.queens, p.rooks, p.bishops, p.knights,
                         p.pawns, p.rule50, p.ep, p.turn, &wdl, &dtz) ||
        antitb_probe_root(tables, p.white, p.black, p.kings, p.queens, p.rooks, p.bishops,
                          p.knights, p.pawns, p.rule50, p.ep, p.turn, NULL, 0, moves,
                          ANTITB_MAX_MOVES, &count)) {
        fprintf(stderr, "%s\n", antitb_last_error());
        antitb_close(tables);
        return 1;
    }
    printf("wdl %d, dtz %d, best move %s\n", wdl, dtz, count ? moves[0].move.uci : "none");
    antitb_close(tables);
    return 0;
}
