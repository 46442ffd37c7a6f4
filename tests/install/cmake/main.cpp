// Prints the LSCV bandwidth of the numbers on standard input.

#include <iostream>
#include <kernfold.hpp>

int main() {
    const std::vector<double> x(std::istream_iterator<double>(std::cin), {});
    std::cout << kernfold::Kde().method("lscv").fit(x).bandwidth() << '\n';
}
