// A loop may follow the vectors, strings and pointers inside the elements of an array.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <string>
#include <vector>

struct Node {
  std::string name;
  std::vector<int> next;
  int value = 0;
};

static std::vector<Node> graph(const int *b, int n) {
  std::vector<Node> nodes(n);
  for (int i = 0; i < n; ++i) {
    nodes[i].name.assign(b[i] * 2, 'a' + i % 9);
    nodes[i].value = b[i];
    for (int k = 0; k < b[i] % 5; ++k)
      nodes[i].next.push_back((i + k * k + 1) % n);
  }
  return nodes;
}

void neighbours(int *a, int *b, int n) {
  const std::vector<Node> nodes = graph(b, n);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    for (int other : nodes[i].next)
      a[i] += nodes[other].value;
    a[i] += nodes[i].name.size() * nodes[i].name[1];
  }
}

void own_row(int *a, int *b, int n) {
  std::vector<Node> nodes = graph(b, n);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (Node &node : nodes) // EXPECT parallel
    for (int &other : node.next)
      other += node.value++;
  for (int i = 0; i < n; ++i)
    a[i] = nodes[i].value + (nodes[i].next.empty() ? 0 : nodes[i].next.back());
}

void row_before(int *a, int *b, int n) {
  std::vector<Node> nodes = graph(b, n);
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 1; i < n; ++i)
    nodes[i].name[0] = nodes[i - 1].name[0] ^ b[i] % 4;
  a[0] = n ? nodes.back().name[0] : 0;
}

void words(int *a, int *b, int n) {
  std::vector<std::string> list;
  for (const Node &node : graph(b, n))
    list.push_back(node.name);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (char letter : list[i])
      a[i] += letter;
  // A short string lies inside the table itself, so this launch is refused at run time.
  for (int i = 0; i < n; ++i)
    for (char &letter : list[i])
      ++letter;
  b[0] = n ? list.back()[1] : 0;
}

struct Slice {
  int *first;
  int count;
};

// With a pitch below the count the slices overlap, which the launch finds out.
static void scale(int *a, int n, int pitch) {
  std::vector<Slice> slices;
  for (int i = 0; i < n; ++i)
    slices.push_back({a + i * pitch, 1 + i % 6});
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < slices[i].count; ++k)
      slices[i].first[k] = slices[i].first[k] * 3 + i;
}

void slices_apart(int *a, int *b, int n) { scale(a, n, 6); }
void slices_overlap(int *a, int *b, int n) { scale(a, n, 3); }

struct Ball {
  int centre, colour;
};

void nearest(int *a, int *b, int n) {
  const std::vector<Ball> balls = {{3, 1}, {9, 2}, {9, 3}, {14, 4}};
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const Ball *best = nullptr;
    for (const Ball &ball : balls)
      if (ball.centre > b[i] && (!best || ball.centre < best->centre))
        best = &ball;
    a[i] = best ? best->colour : 0;
  }
}

static int first_with_pair(const std::vector<Node> &nodes, int sum) {
  // CHECK: :[[@LINE+1]]:{{.*}} [search]
  for (std::size_t i = 0; i < nodes.size(); ++i) // EXPECT parallel
    for (std::size_t k = 1; k < nodes[i].next.size(); ++k)
      if (nodes[i].next[k - 1] + nodes[i].next[k] > sum)
        return i;
  return -1;
}

// A row past the exit may be too short.
static int first_with_start(const std::vector<Node> &nodes, char letter) {
  // CHECK: :[[@LINE+1]]:{{.*}} [early-exit]
  for (std::size_t i = 0; i < nodes.size(); ++i)
    if (nodes[i].name[1] == letter)
      return i;
  return -1;
}

void searches_rows(int *a, int *b, int n) {
  a[0] = first_with_pair(graph(b, n), n);
  a[1] = first_with_start(graph(b, n), 'e');
}

void four_levels(int *a, int *b, int n) {
  using std::vector;
  vector<vector<vector<vector<int>>>> cells(n, vector(2, vector(3, vector(2, 1))));
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    cells[i][1][2][i % 2] += b[i];
  for (int i = 0; i < n; ++i)
    a[i] = cells[i][1][2][0];
}

int main(int argc, char **argv) {
  exercise(argc, argv, neighbours, own_row, row_before, words, slices_apart, slices_overlap,
           nearest, searches_rows, four_levels);
}
