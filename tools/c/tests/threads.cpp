// Eight threads on one cold handle get the answers that one thread gets.   threads TABLES
#include <antitb.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>
#include <thread>
#include <vector>

namespace {

using Tables = std::unique_ptr<antitb_tablebase, decltype(&antitb_close)>;

struct Answer {
    antitb_status status = ANTITB_OK;
    int32_t wdl = 0, dtz = 0;
};

Tables open(const char *folder) {
    antitb_tablebase *handle = nullptr;
    antitb_open(folder, ANTITB_RULES_LICHESS, 0, &handle);
    return Tables(handle, antitb_close);
}

// Three men anywhere, so that some share a square or are pawns on a back rank.
antitb_position random_position(std::mt19937 &random) {
    antitb_position p{};
    uint64_t *roles[] = {&p.kings, &p.queens, &p.rooks, &p.bishops, &p.knights, &p.pawns};
    for (uint64_t *side : {&p.white, &p.black, random() % 2 ? &p.white : &p.black}) {
        const uint64_t square = uint64_t{1} << random() % 64;
        *side |= square;
        *roles[random() % 6] |= square;
    }
    p.turn = random() % 2;
    return p;
}

Answer probe(const Tables &tables, const antitb_position &p, bool with_dtz) {
    Answer answer;
    answer.status =
        with_dtz ? antitb_probe_dtz(tables.get(), p.white, p.black, p.kings, p.queens, p.rooks,
                                    p.bishops, p.knights, p.pawns, p.rule50, p.ep, p.turn,
                                    &answer.wdl, &answer.dtz)
                 : antitb_probe_wdl(tables.get(), p.white, p.black, p.kings, p.queens, p.rooks,
                                    p.bishops, p.knights, p.pawns, p.rule50, p.ep, p.turn,
                                    &answer.wdl);
    return answer;
}

} // namespace

int main(int argc, char **argv) {
    const Tables alone = open(argc == 2 ? argv[1] : ""), shared = open(argc == 2 ? argv[1] : "");
    if (!alone || !shared) {
        std::fprintf(stderr, "%s\n", antitb_last_error());
        return 2;
    }
    std::mt19937 random(6);
    std::vector<antitb_position> positions;
    std::vector<Answer> expected;
    int wins = 0, impossible = 0;
    while (positions.size() < 20000) {
        positions.push_back(random_position(random));
        expected.push_back(probe(alone, positions.back(), true));
        wins += expected.back().wdl == ANTITB_WIN;
        impossible += expected.back().status == ANTITB_ERROR_POSITION;
    }

    std::atomic<int> faults{0};
    std::vector<std::thread> threads;
    for (size_t number = 0; number < 8; number++) {
        threads.emplace_back([&, number] {
            for (size_t i = 0; i < positions.size(); i++) {
                const bool with_dtz = (i + number) % 8 == 0;
                const Answer found = probe(shared, positions[i], with_dtz);
                faults += found.status != expected[i].status || found.wdl != expected[i].wdl ||
                          (with_dtz && found.dtz != expected[i].dtz);
                faults += found.status && !std::strstr(antitb_last_error(), "impossible");
                uint32_t largest;
                faults += i % 5000 == 500 * number && antitb_scan(shared.get(), &largest);
            }
        });
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    std::printf("%d wins, %d impossible positions, %d faults\n", wins, impossible, faults.load());
    return faults > 0 || wins == 0 || impossible == 0;
}
