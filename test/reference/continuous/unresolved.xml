<?xml version='1.0' encoding='utf-8'?>
<model>
  <materials>
    <material id="1" depletable="true">
      <density units="sum"/>
      <nuclide name="U238" ao="0.03"/>
      <nuclide name="U235" ao="0.002"/>
      <nuclide name="Pu239" ao="0.001"/>
      <nuclide name="Pu240" ao="0.002"/>
      <nuclide name="Pu241" ao="0.0005"/>
      <nuclide name="U234" ao="0.001"/>
      <nuclide name="Zr90" ao="0.01"/>
      <nuclide name="C0" ao="0.02"/>
    </material>
  </materials>
  <geometry>
    <cell id="1" material="1" region="-1" universe="1"/>
    <surface id="1" type="sphere" boundary="reflective" coeffs="0.0 0.0 0.0 30"/>
  </geometry>
  <settings>
    <run_mode>eigenvalue</run_mode>
    <particles>2000</particles>
    <batches>105</batches>
    <inactive>5</inactive>
    <source type="independent" strength="1.0" particle="neutron">
      <space type="point">
        <parameters>0.0 0.0 0.0</parameters>
      </space>
      <energy type="watt" parameters="988000.0 2.249e-06"/>
    </source>
    <output>
      <summary>false</summary>
      <tallies>false</tallies>
    </output>
    <ptables>true</ptables>
  </settings>
  <tallies>
    <filter id="1" type="energy">
      <bins>1e-05 300.0 1000.0 2500.0 6000.0 20000.0 40000.0 150000.0 400000.0 20000000.0</bins>
    </filter>
    <tally id="1">
      <filters>1</filters>
      <scores>flux (n,gamma) fission elastic</scores>
    </tally>
    <tally id="2">
      <nuclides>U238 U235 Pu239 Pu240 Pu241 U234 Zr90</nuclides>
      <scores>absorption fission elastic</scores>
    </tally>
  </tallies>
</model>
