// For each puzzle: its random input, and its result by plain loops. Each check has the name of the puzzle's function.
#pragma once

#include <algorithm>

#include "trial.hpp"

namespace marking {

/// The softmax of a list.
inline std::vector<double> shares_of(std::vector<double> scores) {
  double total = 0;
  for (double& score : scores) total += score = std::exp(score);
  for (double& score : scores) score /= total;
  return scores;
}

/// Each sequence of a batch, without its padding.
using Lists = std::vector<std::vector<float>>;

template <class A>
Lists lists_of(const Data<Batch, A>& x) {
  Lists lists(size<Batch>(x));
  for (const auto b : indices<Batch>(x)) {
    for (const auto t : indices<A>(x, b)) lists[b.value].push_back(x(b, t));
  }
  return lists;
}

inline Data<Batch, Time> batch_of(const Lists& lists) {
  std::vector<std::size_t> lengths;
  for (const std::vector<float>& list : lists) lengths.push_back(list.size());
  Data<Batch, Time> x(Shape<Batch, Time>{Size<Batch>{lists.size()}, Lengths<Time>{lengths}});
  for (const auto b : indices<Batch>(x)) {
    for (const auto t : indices<Time>(x, b)) x(b, t) = lists[b.value][t.value];
  }
  return x;
}

template <class Function>
void outer(Trial& trial, Function function) {
  const auto a = trial.numbers<Row>(trial.size<Row>());
  const auto b = trial.numbers<Column>(trial.size<Column>());
  Data<Row, Column> y(a.shape(), b.shape());
  for (const auto r : indices<Row>(y)) {
    for (const auto c : indices<Column>(y)) y(r, c) = a(r) * b(c);
  }
  trial.compare(y, function, {"a", "b"}, a, b);
}

template <class Function>
void centre(Trial& trial, Function function) {
  const auto rows = trial.size<Row>();
  const auto x = trial.numbers<Row, Column>(rows, trial.size<Column>());
  Data<Row, Column> y(x.shape());
  for (const auto c : indices<Column>(x)) {
    float total = 0;
    for (const auto r : indices<Row>(x)) total += x(r, c);
    for (const auto r : indices<Row>(x)) y(r, c) = x(r, c) - total / static_cast<float>(rows.value);
  }
  trial.compare(y, function, {"x"}, x);
}

template <class Function>
void project(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto channels = trial.size<Channel>();
  const auto outs = trial.size<Out>();
  const auto x = trial.numbers<Batch, Time, Channel>(batch, channels);
  const auto weight = trial.numbers<Out, Channel>(outs, channels);
  const auto bias = trial.numbers<Out>(outs);
  Data<Batch, Time, Out> y(batch, outs);
  for (const auto b : indices<Batch>(batch)) {
    for (const auto t : indices<Time>(batch, b)) {
      for (const auto o : indices<Out>(bias)) {
        y(b, t, o) = bias(o);
        for (const auto c : indices<Channel>(x)) y(b, t, o) += x(b, t, c) * weight(o, c);
      }
    }
  }
  trial.compare(y, function, {"x", "weight", "bias"}, x, weight, bias);
}

template <class Function>
void loudness(Trial& trial, Function function) {
  const auto x = trial.numbers<Batch, Time>(trial.sequences());
  const Lists lists = lists_of(x);
  Data<Batch> y(x.shape());
  for (const auto b : indices<Batch>(x)) {
    for (const float entry : lists[b.value]) y(b) += entry * entry / static_cast<float>(lists[b.value].size());
    y(b) = std::sqrt(y(b));
  }
  trial.compare(y, function, {"x"}, x);
}

template <class Function>
void count_above(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto x = trial.numbers<Batch, Time>(batch);
  const auto limit = trial.numbers<Batch>(batch);
  Data<Batch> y(batch);
  for (const auto b : indices<Batch>(x)) {
    for (const auto t : indices<Time>(x, b)) y(b) += x(b, t) > limit(b) ? 1.0F : 0.0F;
  }
  trial.compare(y, function, {"x", "limit"}, x, limit);
}

template <class Function>
void running_mean(Trial& trial, Function function) {
  const auto x = trial.numbers<Batch, Time>(trial.sequences());
  Data<Batch, Time> y(x.shape());
  for (const auto b : indices<Batch>(x)) {
    float total = 0;
    for (const auto t : indices<Time>(x, b)) {
      total += x(b, t);
      y(b, t) = total / static_cast<float>(t.value + 1);
    }
  }
  trial.compare(y, function, {"x"}, x);
}

template <class Function>
void bag_of_words(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto vocabulary = trial.size<Vocab>();
  const auto channels = trial.size<Channel>();
  const auto table = trial.numbers<Vocab, Channel>(vocabulary, channels);
  const auto words = trial.words<Batch, Time>(vocabulary, batch);
  Data<Batch, Channel> y(batch, channels);
  for (const auto b : indices<Batch>(batch)) {
    for (const auto t : indices<Time>(batch, b)) {
      for (const auto c : indices<Channel>(y)) y(b, c) += table(words(b, t), c);
    }
  }
  trial.compare(y, function, {"table", "words"}, table, words);
}

template <class Function>
void word_counts(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto vocabulary = trial.size<Vocab>();
  const auto words = trial.words<Batch, Time>(vocabulary, batch);
  Data<Batch, Vocab> y(batch, vocabulary);
  for (const auto b : indices<Batch>(batch)) {
    for (const auto t : indices<Time>(batch, b)) y(b, words(b, t)) += 1;
  }
  trial.compare(y, function, {"words", "vocabulary"}, words, Shape<Vocab>{vocabulary});
}

template <class Function>
void distances(Trial& trial, Function function) {
  const auto channels = trial.size<Channel>();
  const auto a = trial.numbers<Row, Channel>(trial.size<Row>(), channels);
  const auto b = trial.numbers<Column, Channel>(trial.size<Column>(), channels);
  Data<Row, Column> y(a.shape(), b.shape());
  for (const auto from : indices<Row>(y)) {
    for (const auto to : indices<Column>(y)) {
      for (const auto c : indices<Channel>(a)) y(from, to) += (a(from, c) - b(to, c)) * (a(from, c) - b(to, c));
    }
  }
  trial.compare(y, function, {"a", "b"}, a, b);
}

template <class Function>
void nearest_code(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto channels = trial.size<Channel>();
  const auto x = trial.numbers<Batch, Time, Channel>(batch, channels);
  const auto codes = trial.numbers<Vocab, Channel>(trial.size<Vocab>(), channels);
  Labels<Vocab, Batch, Time> y(batch);
  for (const auto b : indices<Batch>(batch)) {
    for (const auto t : indices<Time>(batch, b)) {
      float least = std::numeric_limits<float>::infinity();
      for (const auto v : indices<Vocab>(codes)) {
        float distance = 0;
        for (const auto c : indices<Channel>(x)) distance += (x(b, t, c) - codes(v, c)) * (x(b, t, c) - codes(v, c));
        if (distance < least) y(b, t) = v;
        least = std::min(least, distance);
      }
    }
  }
  trial.compare(y, function, {"x", "codes"}, x, codes);
}

template <class Function>
void mean_surprise(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto vocabulary = trial.size<Vocab>();
  const auto logits = trial.numbers<Batch, Time, Vocab>(batch, vocabulary);
  const auto words = trial.words<Batch, Time>(vocabulary, batch);
  double total = 0;
  int count = 0;
  for (const auto b : indices<Batch>(batch)) {
    for (const auto t : indices<Time>(batch, b)) {
      std::vector<double> scores;
      for (const auto v : indices<Vocab>(logits)) scores.push_back(logits(b, t, v));
      total -= std::log(shares_of(scores)[words(b, t).value]);
      ++count;
    }
  }
  Data<> y;
  y() = static_cast<float>(total / std::max(count, 1));
  trial.compare(y, function, {"logits", "words"}, logits, words);
}

template <class Function>
void head_shares(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto x = trial.numbers<Batch, Time, Hidden>(batch);
  Data<Batch, Time, Hidden> y(batch);
  for (const auto b : indices<Batch>(batch)) {
    for (const auto t : indices<Time>(batch, b)) {
      for (const auto h : indices<Hidden>(x)) {
        std::vector<double> head;
        for (const auto other : indices<Hidden>(x)) {
          if (other.value / 3 == h.value / 3) head.push_back(x(b, t, other));
        }
        y(b, t, h) = static_cast<float>(shares_of(head)[h.value % 3]);
      }
    }
  }
  trial.compare(y, function, {"x"}, x);
}

template <class Function>
void delayed(Trial& trial, Function function) {
  const auto x = trial.numbers<Batch, Time>(trial.sequences());
  const auto start = static_cast<float>(trial.between(5, 9));
  Lists lists = lists_of(x);
  for (std::vector<float>& list : lists) {
    list.insert(list.begin(), start);
    list.pop_back();
  }
  trial.compare(batch_of(lists), function, {"x", "start"}, x, start);
}

template <class Function>
void joined(Trial& trial, Function function) {
  const auto batch = trial.size<Batch>();
  const auto question = trial.numbers<Batch, Time>(trial.sequences<Time>(batch));
  const auto answer = trial.numbers<Batch, Source>(trial.sequences<Source>(batch));
  const auto separator = static_cast<float>(trial.between(5, 9));
  Lists lists = lists_of(question);
  for (const auto b : indices<Batch>(answer)) {
    lists[b.value].push_back(separator);
    for (const auto s : indices<Source>(answer, b)) lists[b.value].push_back(answer(b, s));
  }
  trial.compare(batch_of(lists), function, {"question", "separator", "answer"}, question, separator, answer);
}

template <class Function>
void above_average(Trial& trial, Function function) {
  const auto x = trial.numbers<Batch, Time>(trial.sequences());
  Lists kept;
  for (const std::vector<float>& list : lists_of(x)) {
    float total = 0;
    for (const float entry : list) total += entry;
    kept.emplace_back();
    for (const float entry : list) {
      if (entry * static_cast<float>(list.size()) > total) kept.back().push_back(entry);
    }
  }
  trial.compare(batch_of(kept), function, {"x"}, x);
}

template <class Function>
void smooth(Trial& trial, Function function) {
  const auto x = trial.numbers<Batch, Time>(trial.sequences());
  const auto weights = trial.numbers<Taps>();
  Data<Batch, Time> y(x.shape());
  for (const auto b : indices<Batch>(x)) {
    for (const auto t : indices<Time>(x, b)) {
      for (const auto near : indices<Time>(x, b)) {
        if (std::abs(near.value - t.value) <= 1) y(b, t) += weights(Index<Taps>{near.value - t.value + 1}) * x(b, near);
      }
    }
  }
  trial.compare(y, function, {"x", "weights"}, x, weights);
}

template <class Function>
void attention_pool(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto channels = trial.size<Channel>();
  const auto x = trial.numbers<Batch, Time, Channel>(batch, channels);
  const auto query = trial.numbers<Channel>(channels);
  Data<Batch, Channel> y(batch, channels);
  for (const auto b : indices<Batch>(batch)) {
    std::vector<double> scores;
    for (const auto t : indices<Time>(batch, b)) {
      scores.push_back(0);
      for (const auto c : indices<Channel>(x)) scores.back() += x(b, t, c) * query(c);
    }
    const std::vector<double> weights = shares_of(scores);
    for (const auto t : indices<Time>(batch, b)) {
      for (const auto c : indices<Channel>(x)) y(b, c) += static_cast<float>(weights[t.value]) * x(b, t, c);
    }
  }
  trial.compare(y, function, {"x", "query"}, x, query);
}

template <class Function>
void cross_attention(Trial& trial, Function function) {
  const auto batch = trial.size<Batch>();
  const auto targets = trial.sequences<Time>(batch);
  const auto sources = trial.sequences<Source>(batch);
  const auto channels = trial.size<Channel>();
  const auto queries = trial.numbers<Batch, Time, Depth>(targets);
  const auto keys = trial.numbers<Batch, Source, Depth>(sources);
  const auto values = trial.numbers<Batch, Source, Channel>(sources, channels);
  Data<Batch, Time, Channel> y(targets, channels);
  for (const auto b : indices<Batch>(targets)) {
    for (const auto t : indices<Time>(targets, b)) {
      std::vector<double> scores;
      for (const auto s : indices<Source>(sources, b)) {
        scores.push_back(0);
        for (const auto d : indices<Depth>(queries)) scores.back() += queries(b, t, d) * keys(b, s, d) / std::sqrt(3.0);
      }
      const std::vector<double> weights = shares_of(scores);
      for (const auto s : indices<Source>(sources, b)) {
        for (const auto c : indices<Channel>(y)) y(b, t, c) += static_cast<float>(weights[s.value]) * values(b, s, c);
      }
    }
  }
  trial.compare(y, function, {"queries", "keys", "values"}, queries, keys, values);
}

template <class Function>
void masked_attention(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto x = trial.numbers<Batch, Time, Depth>(batch);
  const auto visible = trial.flags(batch);
  Data<Batch, Time, Depth> y(batch);
  for (const auto b : indices<Batch>(batch)) {
    std::vector<Index<Time>> seen;
    for (const auto t : indices<Time>(batch, b)) {
      if (visible(b, t)) seen.push_back(t);
      std::vector<double> scores;
      for (const auto key : seen) {
        scores.push_back(0);
        for (const auto d : indices<Depth>(x)) scores.back() += x(b, t, d) * x(b, key, d) / std::sqrt(3.0);
      }
      const std::vector<double> weights = shares_of(scores);
      for (std::size_t i = 0; i < seen.size(); ++i) {
        for (const auto d : indices<Depth>(x)) y(b, t, d) += static_cast<float>(weights[i]) * x(b, seen[i], d);
      }
    }
  }
  trial.compare(y, function, {"x", "visible"}, x, visible);
}

template <class Function>
void beam_step(Trial& trial, Function function) {
  const auto batch = trial.sequences();
  const auto beams = trial.size<Beam>();
  const auto vocabulary = trial.size<Vocab>();
  const auto history = trial.words<Batch, Beam, Time>(vocabulary, batch, beams);
  Data<Batch, Beam> totals(batch, beams);
  Data<Batch, Beam, Vocab> scores(batch, beams, vocabulary);
  std::vector<std::int64_t> longer = lengths<Time>(batch);
  for (std::int64_t& length : longer) ++length;
  Labels<Vocab, Batch, Beam, Time> y(Size<Batch>{longer.size()}, beams, Lengths<Time>{longer});
  struct Extension {
    float total;
    Index<Beam> source;
    Index<Vocab> word;
  };
  for (const auto b : indices<Batch>(batch)) {
    std::vector<Extension> left;
    for (const auto k : indices<Beam>(totals)) {
      totals(b, k) = static_cast<float>(trial.between(-9, -1));
      for (const auto v : indices<Vocab>(scores)) {
        float total = totals(b, k) - static_cast<float>(trial.between(1, 9));
        const auto ties = [&](const Extension& other) { return other.total == total; };
        while (std::any_of(left.begin(), left.end(), ties)) total -= 1;
        scores(b, k, v) = total - totals(b, k);
        left.push_back({total, k, v});
      }
    }
    for (const auto k : indices<Beam>(totals)) {
      const auto best = std::max_element(left.begin(), left.end(), [](const Extension& one, const Extension& other) {
        return one.total < other.total;
      });
      for (const auto t : indices<Time>(batch, b)) y(b, k, t) = history(b, best->source, t);
      y(b, k, Index<Time>{longer[b.value] - 1}) = best->word;
      left.erase(best);
    }
  }
  trial.compare(y, function, {"history", "totals", "scores"}, history, totals, scores);
}

}  // namespace marking
